-- How many of a rule's uses have held up a command.
ALTER TABLE use_counts ADD COLUMN held INTEGER NOT NULL DEFAULT 0;

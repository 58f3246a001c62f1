-- Finds the turn of which a fork has a copy.
CREATE INDEX records_turn_id ON records (iif(json_valid(attrs), attrs ->> '$.origin.turn_id', NULL)) WHERE kind = 'session';

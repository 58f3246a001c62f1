-- For telling which lines of a snapshot the database has, without reading its records.
CREATE INDEX records_sums ON records (sum) WHERE present AND kind != 'session';

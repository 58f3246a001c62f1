// Package snapshot reads, joins and writes memorize_data.json.
//
// docs/snapshot.md has the format. These are its rules, of which none uses a clock.
//
// # Versions
//
// Of two versions of an id, the higher rev wins. Then the higher attr_rev, the working file's line, and the greater bytes. Applying
// that to every id is a join.
//
//   - An addition or a deletion takes the next fitting rev. A pin raises only attr_rev, so it cannot revive a record.
//   - An edit deletes one id and adds another, so two people's edits both survive.
//   - An import adds at rev 1, so it beats no deletion on another branch. It goes over a tombstone only if that has the reason 1.
//   - A tombstone with the reason 1 gives way to the same record that another branch has added or pinned meanwhile. Deleting an
//     imported record adds another 100 to its rev, so that this beats any such return.
//   - A derived record is deleted when the file is read, if an id that it is derived from has a tombstone with at least that reason,
//     be it its own earlier id. An edit of that id then gets its topic.
//   - A new topic gives a rev two above the last. Of two branches' different topics, the higher rev stays, and then the lower id.
//
// # Lines written by hand
//
// Such a line has a missing or wrong id, and counts as a record under its true id. It deletes the id that it names, unless that record
// is still in the file, as when a line is copied for a pattern. It beats its own tombstone, except in a file with conflict markers.
// qa-memorize-mcp rewrites the file with no ids at all; there, a line that the database knows is that record, deleted or not.
//
// # Layout
//
// Each record has one line, since a clean merge can splice pretty-printed ones together, and blank lines keep edits of neighbours
// apart. A branch's additions go together, before one entry that a hash of the writer and the branch picks, so two branches seldom
// touch the same place. The order and exported_at never change.
//
// # Merges
//
// The driver also uses the base: a line that one side removed stays removed, and where both changed a record, each keeps what it
// changed. It fails if the base cannot be read, and git then merges the lines. Conflict markers are read in the same way while git has
// the base, which is until "git add". After that both sides are joined. During a revert, what the file takes back gets a higher
// version than HEAD's.
package snapshot

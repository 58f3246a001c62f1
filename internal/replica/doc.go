// Package replica keeps one store's database in step with its snapshot and
// with git. Every write passes through its Change.
//
// # Which records are live
//
// Until a commit has the file, the file and the database each get what the other has, and absence deletes nothing. From then on, the
// live records are the join of HEAD's file, the working file, the pending writes and any *_shared.json.
//
//   - A store's own write is pending until HEAD, or a commit that HEAD has visited, holds it. It is pending again when the reflog
//     shows HEAD taken back from that commit and no branch holds it: after a reset, an amend, or a rebase that is aborted or flattens
//     a merge. So a line of the user's own comes back if they remove it while it is uncommitted, or in the commit that they amend.
//   - A removed work tree leaves its pending writes to the main one.
//   - Commits are read through git's filters.
//   - On a branch without the file none is created, since it would block the checkout back.
//
// # When the file is read and written
//
// Every call first takes in a changed file, and decodes only the lines that the database lacks. A large clone goes in by parts, so a
// hook that runs out of time leaves the next one less to do. Sync and check read every line.
//
// The database's commit acknowledges a write. A command writes the file before it exits, and a server a quarter of a second later.
// Sync writes it too, and so does a server's start, unless a stash has changes to it, or a merge, rebase or bisection is under way. It
// is replaced by a rename, under a lock, and only if its content would change.
//
// A file at the database's path is taken for ours if it has our header or our schema, or is a memorize.db in a store's folder. Any
// other is left alone.
package replica

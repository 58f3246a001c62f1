// Package importer takes in files as one change. It makes a plan from what the stores have, and then previews or applies it.
// What was deleted or edited here stays so, and what was private stays private.
//
// Importing a file again replaces its changed notes, and removes those whose section has gone. These stay:
//
//   - the notes of a file that is not here. It may be uncommitted, outside a sparse checkout, or deleted after the user moved in.
//   - those of another file of the same name, and of a section that a teammate has not committed. A note is of this file if git's
//     history of that path has its text, since the file was last deleted, or if the user imported it and the file still has one of
//     those sections or most of their headings.
//   - a personal note whose section only another branch has had, and a pinned note.
//
// A deleted note stays deleted, for teammates too, if its section gets a new text, a new heading or another file's name. With a new
// heading and mostly new words, it is a new section.
//
// A note names its file by the path from the project's root. For a file outside the project, or one that git ignores, that path would
// give away the user's folders. So the note has only the file's name, and only this machine sees it go stale.
package importer

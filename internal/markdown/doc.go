// Package markdown cuts a document into notes that make sense alone.
//
// Each section becomes one note, which begins with the document's title and its headings.
//
//   - A lead-in such as "Avoid the following" is repeated in the sections that it introduces. A section of only dates or links joins
//     its neighbour.
//   - Badges, tables of contents, comments, the section that install wrote, and the lines of a MEMORY.md that link to its other files
//     are left out.
//   - A decision record is one note: its status and title, its outcome, then the rest. One that another in its folder or its log
//     supersedes, by a line such as "Supersedes ADR-1", begins with that, unless the other is only proposed.
//   - A file that is one memory, as Claude's and basic-memory's are, stays one note up to 4 KB. A section over 48 KB is split.
package markdown

// Package backup gathers all that the stores have, and fits such a backup to the machine that imports it.
//
// A project is found by its origin, or without one by its first commit, its folder's name, or its place in the home folder. The team's
// records are left to git: an import adds only those that no commit here has, if they were uncommitted or are of this branch, and
// deletes none. Where the project's store is not at hand, they go into the personal one, and leave that again once the project's store
// has them.
package backup

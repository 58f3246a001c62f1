package replica

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"memorize/internal/files"
	"memorize/internal/project"
	"memorize/internal/record"
	"memorize/internal/snapshot"
)

// blobsAt looks the snapshot up in commits.
func (r *Replica) blobsAt(ctx context.Context, commits ...string) ([]project.Blob, error) {
	names := make([]string, len(commits))
	for i, commit := range commits {
		names[i] = commit + ":" + r.gitPath
	}
	return r.git.Blobs(ctx, names...)
}

func (r *Replica) readBlob(ctx context.Context, blob project.Blob) (string, error) {
	text, err := r.git.ReadBlob(ctx, blob, r.gitPath, snapshot.MaxBytes)
	if err != nil || strings.HasPrefix(text, "{") {
		return text, err
	}
	decoded, err := io.ReadAll(files.Decode(strings.NewReader(text)))
	return string(decoded), err
}

// fileOf returns an empty snapshot for a blob that is missing or cannot be read: such a commit holds nothing.
func (r *Replica) fileOf(ctx context.Context, blob project.Blob) *snapshot.File {
	if blob.ID == "" {
		return snapshot.New()
	}
	text, err := r.readBlob(ctx, blob)
	if err != nil {
		return snapshot.New()
	}
	file, err := snapshot.Parse("", text)
	if err != nil {
		return snapshot.New()
	}
	return file
}

// At returns the snapshot of the commit from which HEAD has gone its own way since a revision.
func (r *Replica) At(ctx context.Context, revision string) (*snapshot.File, error) {
	if r.gitPath == "" {
		return nil, fmt.Errorf("%s is in no git repository", r.Snapshot)
	}
	commit, err := r.git.Base(ctx, revision)
	if err != nil {
		return nil, err
	}
	blobs, err := r.blobsAt(ctx, commit)
	if err != nil || blobs[0].ID == "" {
		return snapshot.New(), err
	}
	text, err := r.readBlob(ctx, blobs[0])
	if err != nil {
		return nil, err
	}
	return snapshot.Parse(revision+":"+r.gitPath, text)
}

func holds(file *snapshot.File, v record.Version) bool {
	return file != nil && file.Get(v.ID) != nil && file.Get(v.ID).Compare(v) >= 0
}

// holders returns, for each of the versions that any of the commits holds, the first that does.
func (r *Replica) holders(ctx context.Context, commits []string, versions []record.Version) (map[string]string, error) {
	found := map[string]string{}
	if len(versions) == 0 {
		return found, nil
	}
	blobs, err := r.blobsAt(ctx, commits...)
	if err != nil {
		return nil, err
	}
	for i, blob := range blobs {
		if len(found) == len(versions) {
			break
		}
		if slices.Contains(blobs[:i], blob) {
			continue
		}
		file := r.fileOf(ctx, blob)
		for _, v := range versions {
			if found[v.ID] == "" && holds(file, v) {
				found[v.ID] = commits[i]
			}
		}
	}
	return found, ctx.Err()
}

// Branches returns, by id, a branch for each of the versions that one holds, or else one of the other commits.
func (r *Replica) Branches(ctx context.Context, versions []record.Version, commits ...string) (map[string]string, error) {
	if r.gitPath == "" || len(versions) == 0 {
		return nil, nil
	}
	refs, err := r.git.Branches(ctx)
	if err != nil {
		return nil, err
	}
	found, err := r.holders(ctx, append(refs, slices.DeleteFunc(commits, func(c string) bool { return !r.git.HasCommit(c) })...), versions)
	for id, ref := range found {
		found[id] = strings.TrimPrefix(strings.TrimPrefix(ref, "refs/heads/"), "refs/remotes/")
	}
	return found, err
}

// EverCommitted reports whether a branch has one of the ids, if only as a tombstone.
func (r *Replica) EverCommitted(ctx context.Context, ids []string) (bool, error) {
	var versions []record.Version
	for _, id := range ids {
		versions = append(versions, record.Version{ID: id, Rev: 1})
	}
	branches, err := r.Branches(ctx, versions)
	return len(branches) > 0, err
}

// Elsewhere returns, by id, a branch for each of the versions that belongs to another branch:
// HEAD has never had its id, not even as a tombstone.
func (r *Replica) Elsewhere(ctx context.Context, versions []record.Version) (map[string]string, error) {
	if r.gitPath == "" || len(versions) == 0 {
		return nil, nil
	}
	blobs, err := r.blobsAt(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	head := r.fileOf(ctx, blobs[0])
	return r.Branches(ctx, slices.DeleteFunc(versions, func(v record.Version) bool { return head.Get(v.ID) != nil }))
}

func versionsOf(records []*record.Record) []record.Version {
	versions := make([]record.Version, len(records))
	for i, r := range records {
		versions[i] = r.Version
	}
	return versions
}

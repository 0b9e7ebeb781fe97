package gitfs

import (
	"context"
	"strings"
)

// Commit is what a working directory has checked out.
type Commit struct {
	// Hash and Author are empty before the first commit.
	Hash, Author string
	// Dirty says that a file under the directory is changed or untracked.
	Dirty bool
	// Prefix is what Prefix returns.
	Prefix string
}

// Prefix returns the path of dir within its repository, with slashes: empty at
// the top.
func Prefix(ctx context.Context, dir string) (string, error) {
	prefix, err := git{dir: dir}.line(ctx, "rev-parse", "--show-prefix")
	return strings.TrimSuffix(prefix, "/"), err
}

// Describe returns the commit that dir has checked out. It fails outside a
// repository.
func Describe(ctx context.Context, dir string) (Commit, error) {
	prefix, err := Prefix(ctx, dir)
	if err != nil {
		return Commit{}, err
	}
	g := git{dir: dir}
	head, err := g.line(ctx, "log", "-1", "--no-show-signature", "--format=%H %an", "--ignore-missing", "HEAD", "--")
	if err != nil {
		return Commit{}, err
	}
	commit := Commit{Prefix: prefix}
	commit.Hash, commit.Author, _ = strings.Cut(head, " ")
	commit.Dirty, err = g.dirty(ctx)
	return commit, err
}

func (g git) dirty(ctx context.Context) (bool, error) {
	// git status would pass changed files through the repository's filters.
	filters, err := g.line(ctx, "config", "--name-only", "--get-regexp", `^filter\.`)
	if err != nil && !foundNothing(err) {
		return false, err
	}
	g.unset = strings.FieldsFunc(filters, func(r rune) bool { return r == '\n' })
	status, err := g.line(ctx, "status", "--porcelain", "--untracked-files=normal", "--ignore-submodules", "--", ".")
	return status != "", err
}

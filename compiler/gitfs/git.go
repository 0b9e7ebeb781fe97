// Package gitfs reads a project as it was at a git revision. It checks nothing
// out, fetches nothing, and runs no hook, filter or other program that a
// repository names.
package gitfs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"ravi/schema/fault"
	"ravi/schema/suggest"
)

// git runs the git program in one directory.
type git struct {
	dir string
	// unset lists the settings to blank out.
	unset []string
}

func (g git) run(ctx context.Context, stdin string, args ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, "git", append([]string{"-C", g.dir}, args...)...)
	command.Env = g.environ()
	command.Stdin = strings.NewReader(stdin)
	var stderr bytes.Buffer
	command.Stderr = &stderr
	out, err := command.Output()
	// Git has one exit code for every failure, so only its words tell them apart.
	switch complaint := strings.TrimPrefix(strings.TrimSpace(stderr.String()), "fatal: "); {
	case err == nil:
		return out, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return nil, fault.New(fault.InvalidInput, "git is not installed").Try("Install git, or add it to PATH.")
	case strings.HasPrefix(complaint, "not a git repository"):
		return nil, fault.New(fault.InvalidInput, "%s is not in a git repository", g.dir).Try("Run the command in a clone of the project.")
	case strings.Contains(complaint, "promisor remote"):
		return nil, fault.New(fault.RevisionNotFound, "this partial clone lacks the files of that commit").Try("Clone without --filter.")
	default:
		return nil, fmt.Errorf("git %s: %s (%w)", args[0], complaint, err)
	}
}

// line runs a command that prints one line.
func (g git) line(ctx context.Context, args ...string) (string, error) {
	out, err := g.run(ctx, "", args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

func (g git) environ() []string {
	// Inside a git hook these name a repository relative to another directory.
	inherited := []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"}
	environ := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(inherited, name)
	})
	environ = append(environ, "LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_NO_REPLACE_OBJECTS=1", "GIT_ALLOW_PROTOCOL=none")

	// Settings that the caller passes by the same means, such as safe.directory, stay.
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	for _, name := range append([]string{"core.fsmonitor"}, g.unset...) {
		environ = append(environ, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, name), fmt.Sprintf("GIT_CONFIG_VALUE_%d=", count))
		count++
	}
	return append(environ, fmt.Sprintf("GIT_CONFIG_COUNT=%d", count))
}

// foundNothing reports whether err is git's quiet answer to a name that it does not have.
func foundNothing(err error) bool {
	exit, exited := errors.AsType[*exec.ExitError](err)
	return exited && exit.ExitCode() == 1
}

// resolve returns the hash of the commit that ref names.
func (g git) resolve(ctx context.Context, ref string) (string, error) {
	if ref == "" || ref[0] == '-' || ref[0] == '^' {
		return "", fault.New(fault.InvalidInput, "%q is not a git revision", ref).Try("Name a branch, a tag or a commit, such as origin/main.")
	}
	hash, err := g.line(ctx, "rev-parse", "--verify", "--quiet", ref+"^{commit}")
	if !foundNothing(err) {
		return hash, err
	}
	if shallow, _ := g.line(ctx, "rev-parse", "--is-shallow-repository"); shallow == "true" {
		return "", fault.New(fault.RevisionNotFound, "git has no commit %q in this shallow clone", ref).
			Try("Fetch it first, with git fetch --unshallow or, in actions/checkout, fetch-depth: 0.")
	}
	names, _ := g.line(ctx, "for-each-ref", "--format=%(refname:short)")
	return "", fault.New(fault.RevisionNotFound, "git has no commit %q", ref).
		Try("Check the name, or run git fetch.").Suggest(suggest.Nearest(ref, strings.Fields(names)))
}

package action

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"time"
)

// UpstreamVariable holds the path of the Ravi daemon's own command line.
const UpstreamVariable = "RAVI_UPSTREAM"

// findUpstream returns the daemon's command line by a path that means the same
// in a step, which has another directory and this ravi first on its PATH.
func findUpstream(environ []string) string {
	env := environment{}
	env.add(environ)
	if path, err := exec.LookPath(env[UpstreamVariable]); err == nil {
		if path, err = filepath.Abs(path); err == nil {
			return path
		}
	}
	return env[UpstreamVariable]
}

// agentFor returns the agent that a prompt may ask the daemon for, or "". Naming
// one hands an existing session over to it and drops the conversation, so it is
// named only for a session that the daemon says it lacks. Where the daemon cannot
// be asked, it is named only for a session that is called after it.
func (t *try) agentFor(ctx context.Context) (string, error) {
	agent, byName := t.Step.Prompt.Agent, agentToName(t.Request, t.args.session)
	if agent == "" || t.upstream == "" {
		return byName, nil
	}
	switch exists, err := t.hasSession(ctx, t.args.session); {
	case err != nil && byName == "":
		return "", err
	case exists:
		return "", nil
	}
	return agent, nil
}

func (r *Runner) hasSession(ctx context.Context, session string) (bool, error) {
	const patience, shown = 30 * time.Second, 300
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	command := exec.CommandContext(ctx, r.upstream, "sessions", "info", "--json", "--", session)
	command.Env, command.WaitDelay = r.inherited, time.Second
	output, err := command.CombinedOutput()
	switch {
	case err == nil:
		return true, nil
	case bytes.Contains(output, []byte("Session not found")) || bytes.Contains(output, []byte("SESSION_NOT_FOUND")):
		return false, nil
	}
	return false, fmt.Errorf("%s could not say whether session %s exists: %w: %s", UpstreamVariable, session, err, bytes.TrimSpace(output[:min(len(output), shown)]))
}

package action

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// defaultPath stands in where the runner has no PATH.
const defaultPath = "/usr/local/bin:/usr/bin:/bin"

// inherit returns the part of the runner's environment that steps get.
func inherit(environ, pass []string) []string {
	allowed := append([]string{"PATH", "HOME", "USER", "LANG", "LC_*", "TZ", "TMPDIR"}, pass...)
	return slices.DeleteFunc(slices.Clone(environ), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return strings.HasPrefix(name, secretPrefix) || !slices.ContainsFunc(allowed, func(pattern string) bool {
			prefix, open := strings.CutSuffix(pattern, "*")
			return name == pattern || open && strings.HasPrefix(name, prefix)
		})
	})
}

// environment is variables by name.
type environment map[string]string

func (e environment) add(variables []string) {
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		e[name] = value
	}
}

// setOurs sets a variable that must never keep a process from starting.
func (e environment) setOurs(name, value string) {
	e[name] = strings.ReplaceAll(value, "\x00", "\uFFFD")
}

func (e environment) list() ([]string, error) {
	variables := make([]string, 0, len(e))
	for name, value := range e {
		if name == "" || strings.ContainsAny(name, "=\x00") {
			return nil, fmt.Errorf("env: %q cannot be the name of a variable", name)
		}
		if strings.ContainsRune(value, 0) {
			return nil, fmt.Errorf("env.%s holds a NUL, which no variable can; pass it on stdin", name)
		}
		variables = append(variables, name+"="+value)
	}
	slices.Sort(variables)
	return variables, nil
}

// environment returns a process's variables, but for those that name its input files.
func (t *try) environment(dir, shipped string) (environment, error) {
	env := make(environment, 48)
	env.add(t.inherited)
	if shell := t.Step.Shell; shell != nil && shell.EnvFile != "" {
		if err := env.addFile(within(dir, shell.EnvFile)); err != nil {
			return nil, fmt.Errorf("env_file: %w", err)
		}
	}
	for _, m := range t.args.env {
		env[m.Key] = m.Value.String()
	}
	env.add(t.Env)
	env["PATH"] = t.home.bin + ":" + cmp.Or(env["PATH"], defaultPath)
	env.setOurs("RAVI_RUN_ID", t.RunID)
	env.setOurs("RAVI_JOB", t.Job.Address)
	env.setOurs("RAVI_ATTEMPT", strconv.Itoa(t.Attempt))
	env.setOurs("RAVI_IDEMPOTENCY_KEY", t.Key)
	env.setOurs("RAVI_FILES", shipped)
	if t.Step.Prompt != nil {
		env.setOurs("RAVI_SESSION", t.args.session)
	}
	if t.isTrigger() {
		t.addTriggerVariables(env)
	}
	return env, nil
}

// addFile reads KEY=value lines. Nothing is expanded, and only a whole line can
// be a comment. Its errors quote no line, which may hold a password.
func (e environment) addFile(path string) error {
	content, err := readSmallFile(path)
	if err != nil {
		return err
	}
	for i, line := range strings.Split(content, "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		left, value, found := strings.Cut(line, "=")
		words := strings.Fields(left)
		if len(words) == 2 && words[0] == "export" {
			words = words[1:]
		}
		if !found || len(words) != 1 || strings.ContainsRune(line, 0) {
			return fmt.Errorf("%s:%d is not a KEY=value line", path, i+1)
		}
		if !strings.HasPrefix(words[0], secretPrefix) {
			e[words[0]] = unquote(strings.TrimSpace(value))
		}
	}
	return nil
}

func unquote(value string) string {
	if last := len(value) - 1; last > 0 && value[0] == value[last] && strings.IndexByte(`"'`, value[0]) >= 0 {
		return value[1:last]
	}
	return value
}

// within reads a relative path from dir.
func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

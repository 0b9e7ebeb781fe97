package importer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"ravi/compiler/daemonjob"
	"ravi/schema"
	"ravi/schema/expr"
)

var (
	assignment = regexp.MustCompile(`^([A-Za-z_][A-Za-z0-9_]*)\s*=\s*(.*)$`)
	jobLine    = regexp.MustCompile(`^(@\w+|[\d*]\S*(?:\s+\S+){4})\s+(\S.*)$`)
	firstWord  = regexp.MustCompile(`^(\S+)\s*(.*)$`)
)

// crontabTimeout stands in for cron's having none.
const crontabTimeout = 24 * time.Hour

// crontab is what the lines so far have set for the next job.
type crontab struct {
	Machine
	file      string
	variables map[string]string
	comments  []string
}

func readCrontab(file, text string, on Machine) (entries []*Entry, err error) {
	c := crontab{Machine: on, file: file, variables: map[string]string{}}
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		line = strings.TrimSpace(line)
		if comment, is := strings.CutPrefix(line, "#"); is {
			c.comments = append(c.comments, strings.TrimSpace(strings.TrimLeft(comment, "#")))
			continue
		}
		if set := assignment.FindStringSubmatch(line); set != nil {
			c.variables[set[1]] = unquote(set[2])
		} else if line != "" {
			entry, err := c.entry(i+1, line)
			if err != nil {
				return nil, fmt.Errorf("line %d: %w", i+1, err)
			}
			entries = append(entries, entry)
		}
		c.comments = nil
	}
	return entries, nil
}

func unquote(value string) string {
	if last := len(value) - 1; last > 0 && value[0] == value[last] && strings.ContainsAny(value[:1], `"'`) {
		return value[1:last]
	}
	return value
}

func (c *crontab) entry(number int, line string) (*Entry, error) {
	parts := jobLine.FindStringSubmatch(line)
	if parts == nil {
		return nil, errors.New("this is not a comment, a NAME=value, or a schedule and a command")
	}
	spec := parts[1]
	user, rest, err := c.splitUser(parts[2])
	if err != nil {
		return nil, err
	}
	command, stdin := splitPercent(rest)
	e := &Entry{Source: fmt.Sprintf("line %d of %s", number, path.Base(c.file)), Name: c.name(command)}
	e.SwitchOff = "# comment out " + oneLine(e.Source)
	d := daemonjob.Description{
		Name: e.Name, Enabled: true, ShellCommand: command, ShellTimeoutMs: crontabTimeout.Milliseconds(),
		Schedule: &daemonjob.Schedule{Type: daemonjob.ByCron, Cron: spec, Timezone: c.variables["CRON_TZ"]},
	}
	switch e.job, err = d.Job(c.Zone); {
	case strings.EqualFold(spec, "@reboot"):
		e.skip("@reboot is not a time; leave it to cron or to a service manager: %s", command)
	case err != nil:
		e.skip("%v", err)
	case needsBothDays(spec):
		e.skip("cron runs %q on the days that match both day fields, and ravi would on those that match either", spec)
	default:
		c.surround(e, user, stdin)
	}
	return e, nil
}

func (c *crontab) splitUser(text string) (user, command string, err error) {
	words := firstWord.FindStringSubmatch(text)
	switch {
	case c.SystemCrontab && words[2] == "":
		return "", "", errors.New("a system crontab has a user and then a command")
	case c.SystemCrontab:
		return words[1], words[2], nil
	case words[2] != "" && c.IsUser(words[1]):
		return "", "", fmt.Errorf("%s is a user, as in /etc/crontab; import such a file with --system", words[1])
	}
	return c.User, text, nil
}

// splitPercent reads cron's %: the first starts the command's input, and the rest end its lines.
func splitPercent(text string) (command, stdin string) {
	command, stdin, hasInput := strings.Cut(strings.NewReplacer(`\\`, `\\`, `\%`, "%", "%", "\n").Replace(text), "\n")
	if hasInput && stdin != "" && !strings.HasSuffix(stdin, "\n") {
		stdin += "\n"
	}
	return strings.TrimSpace(command), stdin
}

// needsBothDays reports whether a day field starts with * and is restricted all
// the same, while the other is restricted too.
func needsBothDays(spec string) bool {
	fields := strings.Fields(spec)
	return len(fields) == 5 && fields[2] != "*" && fields[4] != "*" && (fields[2][0] == '*' || fields[4][0] == '*')
}

// name returns a short comment that stands right above the job, or else its program.
func (c *crontab) name(command string) string {
	const longest = 60
	if len(c.comments) == 1 {
		if comment := c.comments[0]; comment != "" && len(comment) <= longest && !jobLine.MatchString(comment) && !strings.HasPrefix(comment, "m h") {
			return comment
		}
	}
	if _, after, found := strings.Cut(command, "&&"); found && strings.HasPrefix(command, "cd ") {
		command = after
	}
	words := append(strings.Fields(command), "job")
	program := path.Base(words[max(0, slices.IndexFunc(words, func(word string) bool { return !strings.Contains(word, "=") }))])
	return cmp.Or(strings.TrimSuffix(program, path.Ext(program)), program)
}

// surround gives a job the directory, shell, variables and input that cron would.
func (c *crontab) surround(e *Entry, user, stdin string) {
	shell := e.job.Steps[0].Shell
	shell.Dir, shell.Env = cmp.Or(c.variables["HOME"], c.Home), schema.Exprs{}
	if stdin != "" {
		shell.Stdin = expr.TextLiteral(stdin)
		e.note("As in cron, what followed the first %% of its line is the command's input.")
	}
	if program := c.variables["SHELL"]; program != "" && program != "/bin/sh" {
		shell.Argv, shell.Command = []*expr.Expr{expr.TextLiteral(program), expr.TextLiteral("-c"), expr.TextLiteral(shell.Command)}, ""
	}
	for _, name := range slices.Sorted(maps.Keys(c.variables)) {
		if !slices.Contains([]string{"CRON_TZ", "MAILTO", "MAILFROM", "RANDOM_DELAY", "SHELL"}, name) {
			shell.Env[name] = expr.TextLiteral(c.variables[name])
		}
	}
	if to := c.variables["MAILTO"]; to != "" {
		e.note("Cron mailed its output to %s. Here ravi runs logs has it; set on_error to hear of failures.", to)
	}
	if user != c.User {
		e.holdBack("it ran as %s, and steps run as the runner's user.", user)
	}
}

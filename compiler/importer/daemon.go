package importer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"ravi/compiler/daemonjob"
	"ravi/schema/expr"
	"ravi/schema/fault"
)

// The daemon's commands for its two kinds of job.
const (
	triggersCommand = "triggers"
	cronCommand     = "cron"
)

// daemonLists reads what the daemon's list and show print. Its counts are by command.
type daemonLists struct {
	zone       string
	seen       map[string]bool
	got, total map[string]int
}

func (l *daemonLists) read(text []byte) (entries []*Entry, err error) {
	for decoder := json.NewDecoder(bytes.NewReader(text)); ; {
		var page json.RawMessage
		if err := decoder.Decode(&page); errors.Is(err, io.EOF) {
			return entries, nil
		} else if err != nil {
			return nil, notJSON(text, err)
		}
		found, err := l.readPage(expr.Raw(string(page)))
		if err != nil {
			return nil, err
		}
		entries = append(entries, found...)
	}
}

func notJSON(text []byte, err error) error {
	if broken, is := errors.AsType[*json.SyntaxError](err); is {
		line := 1 + bytes.Count(text[:min(int(broken.Offset), len(text))], []byte{'\n'})
		return fmt.Errorf("line %d: this is not whole JSON: %w", line, err)
	}
	return fmt.Errorf("this is not whole JSON: %w", err)
}

func (l *daemonLists) readPage(page expr.Value) (entries []*Entry, err error) {
	items, err := itemsOf(page)
	if err != nil {
		return nil, err
	}
	var total int
	_ = json.Unmarshal([]byte(page.Get("total").Raw()), &total) // show and a bare list have none
	if len(items) == 0 && total > 0 {
		return nil, fmt.Errorf("this page holds none of the list's %d jobs", total)
	}
	for i, item := range items {
		d, err := decodeJob(item)
		if err != nil {
			return nil, fmt.Errorf("job %d: %w", i+1, err)
		}
		command := triggersCommand
		if d.Schedule != nil {
			command = cronCommand
		}
		l.total[command] = max(l.total[command], total)
		if key := command + " " + d.ID; !l.seen[key] {
			l.seen[key] = true
			l.got[command]++
			entries = append(entries, l.entry(d, item, command))
		}
	}
	if scope := page.Get("filters", "scope").String(); len(entries) > 0 && scope != "" && scope != "all" && scope != "all-agents" {
		entries[0].note("Its list held one agent's crons only; cron list --all-agents has the rest.")
	}
	return entries, nil
}

func itemsOf(page expr.Value) ([]expr.Value, error) {
	for _, list := range []expr.Value{page, page.Get("items"), page.Get("triggers"), page.Get("jobs")} {
		if list.Kind() == expr.KindList {
			return slices.Collect(list.Items()), nil
		}
	}
	for _, one := range []expr.Value{page.Get("trigger"), page.Get("job")} {
		if one.Kind() == expr.KindObject {
			return []expr.Value{one}, nil
		}
	}
	if failure := page.Get("error", "message"); failure.Exists() {
		return nil, fmt.Errorf("this is the output of a command that failed: %s", failure.String())
	}
	return nil, errors.New("this is not what the daemon's triggers list --json or cron list --json prints")
}

func decodeJob(item expr.Value) (d daemonjob.Description, err error) {
	has := func(key string) bool { return item.Get(key).Kind() > expr.KindNull }
	if has("project") && has("address") {
		return d, errors.New(`this list is ravi's own, not the daemon's: list with "$RAVI_UPSTREAM", or run import with no file for the unmanaged jobs`)
	}
	for _, keys := range [][]string{{"id"}, {"name"}, {"enabled"}, {"topic", "schedule"}, {"message", "shellCommand"}} {
		if !slices.ContainsFunc(keys, has) {
			return d, fmt.Errorf("it has no %q; list the jobs without --fields", keys[0])
		}
	}
	err = json.Unmarshal([]byte(item.Raw()), &d)
	if wrong, is := errors.AsType[*json.UnmarshalTypeError](err); is {
		return d, fmt.Errorf("%s is %s, which the daemon never prints there", wrong.Field, item.Get(strings.Split(wrong.Field, ".")...).Brief())
	}
	return d, err
}

func (l *daemonLists) entry(d daemonjob.Description, item expr.Value, command string) *Entry {
	var err error
	e := &Entry{Name: d.Name}
	e.job, err = d.Job(l.zone)
	badFilter, isBadFilter := errors.AsType[*daemonjob.FilterError](err)
	if isBadFilter {
		d.Filter = ""
		e.job, err = d.Job(l.zone)
	}
	e.Source = fmt.Sprintf("%s %s of the Ravi daemon", e.job.Kind, d.ID)
	if id, err := syntax.Quote(d.ID, syntax.LangPOSIX); err == nil && d.Enabled {
		e.SwitchOff, e.SwitchOn = `"$RAVI_UPSTREAM" `+command+" disable "+id, `"$RAVI_UPSTREAM" `+command+" enable "+id
	}
	switch state := item.Get("runtimeState").String(); {
	case err != nil:
		e.skip("%v", err)
		return e
	case isBadFilter:
		e.job.Filter = expr.Literal(expr.Bool(false))
		e.holdBack("it never fired, since %v.", badFilter)
	case d.HasUnknownSession():
		e.holdBack("it ran in the session with the key %s. Set session to that session's name.", d.ReplySession)
	case d.Enabled && state != "" && state != "active":
		e.holdBack("it did not fire in the daemon, where its state was %s.", state)
	}
	if s := d.Schedule; s != nil && s.Type == daemonjob.ByCron && s.Timezone == "" {
		e.note("It named no time zone, and got that of the machine that imported it.")
	}
	if !item.Get("createdAt").Exists() {
		e.note("Its list lacked some fields, so a filter or a session may be missing here.")
	}
	return e
}

// checkWhole refuses pages that do not add up to their list, since a job that
// is left behind is easy to miss.
func (l *daemonLists) checkWhole() error {
	for _, command := range []string{triggersCommand, cronCommand} {
		if l.got[command] < l.total[command] {
			return fault.New(fault.InvalidInput, "this is only a part of the daemon's %s list: %d of %d jobs", command, l.got[command], l.total[command]).
				Try("List them again with --limit 500. Past 500, give one file for each --offset.")
		}
	}
	return nil
}

package lsp

import (
	"context"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/protocol"

	"ravi/schema"
	"ravi/schema/schedule"
)

func (s *server) hover(_ context.Context, params *protocol.HoverParams) (*protocol.Hover, error) {
	c, v := s.locate(params.TextDocumentPositionParams)
	if c == nil {
		return nil, nil
	}
	text := ""
	if symbol, found := find(v.symbolsAt(c), c.name()); found && symbol.detail != "" {
		text = lines(strings.Join(append(c.path, symbol.name), ".")+": "+symbol.detail, symbol.doc)
	}
	name := orZero(c.attribute).name
	if c.role == inStatement {
		name = c.name()
	}
	if c.block == c.block.job() && slices.Contains([]string{"schedule", "every", "at"}, name) {
		text = lines(text, v.nextTicks(c.block, s.Now()))
	}
	if text == "" {
		return nil, nil
	}
	return &protocol.Hover{Contents: plain(text), Range: new(c.block.file.rangeOf(c.word, s.client.encoding))}, nil
}

// nextTicks lists the ticks of a job, or of the first few that its for_each makes.
func (v *view) nextTicks(job *block, now time.Time) string {
	const mostInstances = 3
	instances := v.instances(job)
	if len(instances) < 2 {
		return v.ticksOf(job, v.lastCompiled(job), now)
	}
	var parts []string
	for _, instance := range instances[:min(mostInstances, len(instances))] {
		parts = append(parts, instance.Address, v.ticksOf(job, instance, now))
	}
	return lines(parts...)
}

func (v *view) ticksOf(job *block, compiled *schema.Job, now time.Time) string {
	const shown = 5
	timed, err := v.timing(job, compiled)
	if err != nil {
		return ""
	}
	ticks, err := schedule.Of(timed, now.Truncate(time.Second))
	if err != nil {
		return ""
	}
	next := schedule.Upcoming(ticks, now, shown)
	if len(next) == 0 {
		return "No tick is left."
	}
	text := "Next ticks in " + next[0].Location().String()
	if timed.Every > 0 {
		text += ", if applied now"
	}
	rows := []string{text + ":"}
	for _, tick := range next {
		rows = append(rows, "  "+tick.Format("Mon 2006-01-02 15:04:05 -07:00"))
	}
	return lines(rows...)
}

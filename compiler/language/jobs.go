package language

import "slices"

func jobs(steps []*Block) []*Block {
	covers := []Attribute{{Name: "covers", Type: "list of triggers",
		Doc: "The triggers whose lost work it recovers: `trigger.NAME`, or `\"routine.trigger\"` for another routine's."}}
	return []*Block{
		{Type: "trigger", Label: "name", Blocks: steps, Attributes: slices.Concat(eventAttributes(), jobAttributes()),
			Doc: "Starts on an event or, with a `base` and no `topic`, when a row changes."},
		{Type: "cron", Label: "name", Blocks: steps, Attributes: slices.Concat(clockAttributes(), jobAttributes()),
			Doc: "Starts on a schedule."},
		{Type: "sweep", Label: "name", Blocks: steps, Attributes: slices.Concat(covers, clockAttributes(), jobAttributes()),
			Doc: "Starts on a schedule, to recover work that triggers lost. With no steps it repeats them over the rows that match now."},
	}
}

func eventAttributes() []Attribute {
	return []Attribute{
		{Name: "topic", Type: "text", Doc: "The NATS subject to hear; `*` and `>` are wildcards."},
		{Name: "filter", Type: "condition", Names: Event | Clock, Doc: "Which events count. A string is read in the Ravi daemon's filter syntax."},
		{Name: "cooldown", Type: "duration", Doc: "The least time between starts."},
		{Name: "on_cooldown", Type: "text", Default: "queue", Values: []string{"queue", "latest", "drop"}, Doc: "What becomes of events inside the cooldown."},
		{Name: "debounce", Type: "duration", Doc: "Start with the latest event after this much quiet, waiting ten times as long at most."},
	}
}

func clockAttributes() []Attribute {
	return []Attribute{
		{Name: "schedule", Type: "text", Doc: "Five cron fields, six with seconds, or `@daily` and its kin."},
		{Name: "every", Type: "duration", Doc: "A fixed interval, counted from the apply that set it."},
		{Name: "at", Type: "text", Doc: "One instant. Without an offset it is read in the job's zone."},
		{Name: "catch_up", Type: "text", Default: "latest", Values: []string{"latest", "all", "none"}, Doc: "Which of the ticks that could not start on time still run."},
	}
}

func jobAttributes() []Attribute {
	const beforeRun = Event | Clock | Row | Run
	return []Attribute{
		{Name: "base", Type: "base", Doc: "Run once for each matching row of this base."},
		{Name: "where", Type: "condition", Names: beforeRun, Doc: "Which rows match."},
		{Name: "view", Type: "text", Doc: "A view of the base, in place of `where`."},
		{Name: "batch", Type: "bool", Default: "false", Doc: "Run once for all the matching rows."},
		{Name: "idempotency_key", Type: "value", Names: beforeRun | Rows, Doc: "The identity of the work: one key has one run."},
		{Name: "group", Type: "value", Names: beforeRun | Rows, Doc: "Runs of one group go one at a time, in order."},
		{Name: "concurrency", Type: "number", Default: "1, or 8 with groups", Doc: "How many runs may go at once."},
		{Name: "deadline", Type: "duration", Doc: "Work that cannot start within this long is missed."},
		{Name: "expect", Type: "duration", Doc: "Alert when no run has ended well for this long."},
		{Name: "name", Type: "text", Default: "the address", Doc: "The name that lists and prompts show."},
		timezone("the project's"), description(), enabled(), onError(), waive(),
	}
}

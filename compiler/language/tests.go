package language

import "ravi/schema/scenario"

// TestFile returns the shape of a *.test.hcl file, as File does for a routine file.
func TestFile() *Block {
	row, emit, advance := testRow(), testEmit(), testAdvance()
	return &Block{Blocks: []*Block{{
		Type: "test", Label: "what it shows", Doc: "A story that is played on a virtual clock. Its blocks act in the order written.",
		Attributes: []Attribute{
			{Name: "start", Type: "time", Default: scenario.DefaultStart, Doc: "When the project is applied. With no offset it is read in `timezone`."},
			{Name: "timezone", Type: "text", Default: "the project's", Doc: "The zone of `start`, of the timeline, and of `today` in the test."},
			{Name: "variables", Type: "object", Doc: "Values for the project's variables. They win over all others."},
		},
		Blocks: []*Block{
			testMock(), row, emit, advance,
			{Type: "outage", Doc: "Stops the runner, lets time pass, and starts it again. The blocks inside happen meanwhile.",
				Attributes: []Attribute{{Name: "for", Type: "duration", Required: true, Doc: "How long the runner is down."}},
				Blocks:     []*Block{row, emit, advance}},
			{Type: "assert", Doc: "Fails the test unless a condition holds.", Attributes: []Attribute{
				{Name: "condition", Type: "condition", Required: true, Names: Row | Clock, Doc: "What must hold."},
				{Name: "message", Type: "text", Doc: "What to say when it does not."},
			}},
		},
	}}}
}

// TestFunctions returns the functions that only a test has.
func TestFunctions() []string {
	return []string{scenario.Calls, scenario.Runs, scenario.Rows, scenario.Alerts}
}

func testMock() *Block {
	return &Block{Type: "mock", Label: "routine.job.step", Doc: "Answers in place of an external step, from here on.", Attributes: []Attribute{
		{Name: "json", Type: "any", Doc: "The output, as JSON."},
		{Name: "stdout", Type: "text", Doc: "What a shell step prints."},
		{Name: "exit_code", Type: "number", Default: "0", Doc: "How a shell step exits."},
		{Name: "body", Type: "text", Doc: "The body of an http step's response."},
		{Name: "status", Type: "number", Default: "200", Doc: "The status of an http step's response."},
		{Name: "reply", Type: "text", Doc: "What a local agent answers."},
		{Name: "outcome", Type: "text", Default: "succeeded", Values: []string{"succeeded", "failed", "unknown"}, Doc: "How the call ends."},
		{Name: "verify", Type: "text", Values: []string{"done", "absent"}, Doc: "What the step's `verify` says after an unknown outcome. Without it, it cannot tell."},
		{Name: "times", Type: "number", Doc: "How many calls it answers. Such mocks are used up in order, before one without `times`."},
		{Name: "real", Type: "bool", Default: "false", Doc: "Runs the step for real, in a throw-away directory."},
	}}
}

func testRow() *Block {
	return &Block{Type: "row", Label: "label", Doc: "Adds a row, read as `row.label`, or edits the stored one that has the value of a unique field. A later block with the same label edits it, as a person would.", Attributes: []Attribute{
		{Name: "base", Type: "reference", Doc: "The base. Only the first block needs it."},
		{Name: "values", Type: "object", Names: Row | Clock, Doc: "The fields to set."},
		{Name: "archive", Type: "bool", Doc: "In an edit, archives the row or brings it back."},
		{Name: "by", Type: "text", Default: "tester", Doc: "Who writes, which matters to an approval."},
	}}
}

func testEmit() *Block {
	return &Block{Type: "emit", Label: "topic", Doc: "An event from outside.", Attributes: []Attribute{
		{Name: "data", Type: "any", Default: "{}", Names: Row | Clock, Doc: "The payload."},
		{Name: "id", Type: "text", Doc: "Its `Nats-Msg-Id`."},
		{Name: "headers", Type: "object", Doc: "Its headers."},
		{Name: "times", Type: "number", Default: "1", Doc: "How often it is sent."},
	}}
}

func testAdvance() *Block {
	return &Block{Type: "advance", Doc: "Lets time pass.", Attributes: []Attribute{{Name: "by", Type: "duration", Required: true, Doc: "How much."}}}
}

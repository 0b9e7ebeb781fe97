package language

// File returns the shape of a routine file: a block with no type, which holds
// the top-level blocks.
func File() *Block {
	steps := steps()
	return &Block{Blocks: []*Block{
		project(), variable(),
		{Type: "locals", Open: true, Doc: "Names values that are known at plan time, read as `local.name`."},
		routine(steps), base(), topic(), agent(),
		{Type: "notifier", Label: "name", Blocks: steps, Doc: "Steps that deliver an alert, with `alert` in scope."},
		webhook(), moved(),
	}}
}

func description() Attribute {
	return Attribute{Name: "description", Type: "text", Doc: "What it is for."}
}

func owner() Attribute {
	return Attribute{Name: "owner", Type: "text", Doc: "Who reads the results. A routine's replaces the project's."}
}

func onError() Attribute {
	return Attribute{Name: "on_error", Type: "target, or list of them",
		Doc: "Who hears of trouble: `\"notify-session:NAME\"` or `notifier.NAME`. The nearest wins: job, routine, project."}
}

func enabled() Attribute {
	return Attribute{Name: "enabled", Type: "bool", Default: "true", Doc: "When false, nothing in it starts."}
}

func waive() Attribute {
	return Attribute{Name: "waive", Type: "object", Doc: "Lint rules that do not apply here, each with the reason."}
}

func timezone(fallback string) Attribute {
	return Attribute{Name: "timezone", Type: "text", Default: fallback, Doc: "The IANA zone of schedules, `today` and `formatdate`."}
}

func project() *Block {
	return &Block{Type: "project", Label: "name", Doc: "Names the project and sets its defaults. There is exactly one.", Attributes: []Attribute{
		timezone("UTC"), owner(), onError(),
		{Name: "lint", Type: "object", Doc: "Sets lint rules to `\"error\"`, `\"warning\"` or `\"off\"`."},
	}}
}

func variable() *Block {
	return &Block{Type: "variable", Label: "name", Doc: "An input, read as `var.name`.", Attributes: []Attribute{
		{Name: "type", Type: "type", Default: "any", Doc: "`string`, `number`, `bool`, `list(...)`, `set(...)`, `map(...)` or `object({...})`."},
		{Name: "default", Type: "value", Doc: "The value when none is given. Without it, one must be."},
		description(),
	}}
}

func routine(steps []*Block) *Block {
	return &Block{Type: "routine", Label: "name", Doc: "Groups the jobs that serve one need.", Blocks: jobs(steps), Attributes: []Attribute{
		description(), owner(), onError(), enabled(),
		{Name: "mode", Type: "text", Default: "live", Values: []string{"live", "shadow"}, Doc: "A shadow run records what each step would do, and does none of it."},
		{Name: "files", Type: "list of text", Doc: "Globs of files that ship with each job, relative to this file."},
		{Name: "for_each", Type: "map, set or list of text", Doc: "Makes one routine per key, with `each.key` and `each.value`."},
		{Name: "reach", Type: "object", Keys: []string{"hosts", "programs", "secrets", "topics", "sessions", "bases"},
			Doc: "Lists what the routine may touch. A kind that is left out has no limit."},
		waive(),
	}}
}

func base() *Block {
	field := &Block{Type: "field", Label: "name", Doc: "One column of a base.", Attributes: []Attribute{
		{Name: "type", Type: "text", Required: true, Doc: "What it holds.",
			Values: []string{"text", "number", "checkbox", "select", "list", "date", "time", "json", "approval"}},
		{Name: "options", Type: "list of text", Doc: "The choices of a `select`."},
		{Name: "default", Type: "value", Doc: "The value in a new row that gives none."},
		{Name: "required", Type: "bool", Default: "false", Doc: "Every row must have a value."},
		{Name: "unique", Type: "bool", Default: "false", Doc: "No two rows have the same value."},
		{Name: "approvers", Type: "list of text", Doc: "Who may decide an `approval`."},
		{Name: "locks", Type: "list of text", Doc: "Fields whose change sets an `approval` back to pending."},
	}}
	view := &Block{Type: "view", Label: "name", Doc: "A saved query, which a job can name in place of `where`.", Attributes: []Attribute{
		{Name: "where", Type: "condition", Names: Row | Clock, Doc: "Which rows it shows."},
		{Name: "order_by", Type: "list of text", Doc: "Sort keys, each `\"field\"` or `\"field:desc\"`."},
	}}
	return &Block{Type: "base", Label: "name", Doc: "A typed table of durable state.", Attributes: []Attribute{description()}, Blocks: []*Block{field, view}}
}

func topic() *Block {
	field := &Block{Type: "field", Label: "path", Doc: "One dotted path in the payload.", Attributes: []Attribute{
		{Name: "type", Type: "text", Required: true, Values: []string{"string", "number", "boolean", "object", "array"}, Doc: "Its JSON type."},
		{Name: "optional", Type: "bool", Default: "false", Doc: "It is not always sent."},
		{Name: "values", Type: "list of text", Doc: "All the values that it takes."},
		{Name: "third_party", Type: "bool", Default: "false", Doc: "A stranger can choose its text."},
	}}
	return &Block{Type: "topic", Label: "pattern", Blocks: []*Block{field},
		Doc: "Describes the payload of your own topic, or adds fields to one of the Ravi daemon's.", Attributes: []Attribute{
			description(),
			{Name: "id", Type: "text", Doc: "The path of the value that identifies an event."},
			{Name: "closed", Type: "bool", Default: "true for your own", Doc: "Nothing is sent but the listed fields."},
		}}
}

func agent() *Block {
	return &Block{Type: "agent", Label: "name", Doc: "A local program or, when empty, the Ravi daemon's agent of that name.", Attributes: []Attribute{
		{Name: "argv", Type: "list of text", Doc: "The program, which reads the prompt on stdin and replies on stdout."},
		{Name: "env", Type: "object", Names: Secret, Doc: "The program's environment variables."},
		{Name: "timeout", Type: "duration", Default: "10m", Doc: "How long the program may take."},
	}}
}

func webhook() *Block {
	return &Block{Type: "webhook", Label: "name", Doc: "Turns a verified `POST /hooks/<project>/<name>` into an event.", Attributes: []Attribute{
		{Name: "verify", Type: "text", Required: true, Values: []string{"github", "slack", "bearer"}, Doc: "How the sender is known."},
		{Name: "secret", Type: "secret.NAME", Required: true, Names: Secret, Doc: "The signing secret, or the bearer's token."},
		{Name: "topic", Type: "text", Default: "for Slack, ravi.inbound.interaction", Doc: "The subject of its events."},
	}}
}

func moved() *Block {
	return &Block{Type: "moved", Doc: "Renames a routine, job, base or field, which keeps its keys, history, schedule position and rows.", Attributes: []Attribute{
		{Name: "from", Type: "text", Required: true, Doc: "The old address."},
		{Name: "to", Type: "text", Required: true, Doc: "The new address."},
	}}
}

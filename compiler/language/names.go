package language

// Names is a set of run-time names.
type Names uint16

// The run-time names.
const (
	Data Names = 1 << iota
	Topic
	Headers
	Row
	Rows
	Step
	Now
	Today
	Run
	Secret
	Alert
	Result

	// Event is what only a trigger has, and Clock what everything has.
	Event = Data | Topic | Headers
	Clock = Now | Today
)

// Name is a value that exists only at run time.
type Name struct {
	Name string
	Bit  Names
	Doc  string
	// Where completes the sentence "It can be read ...".
	Where string
	// Members lists what is under the name, where that is fixed.
	Members []string
}

// RunTimeNames returns the run-time names.
func RunTimeNames() []Name {
	const (
		inTrigger = "in a trigger"
		anywhere  = "in any run-time attribute of a job, a notifier or a view"
	)
	return []Name{
		{Name: "data", Bit: Data, Doc: "The event's payload.", Where: inTrigger},
		{Name: "topic", Bit: Topic, Doc: "The subject that the event came on.", Where: inTrigger},
		{Name: "headers", Bit: Headers, Doc: "The event's headers.", Where: inTrigger},
		{Name: "row", Bit: Row, Doc: "The row, with its fields and `id`, `version`, `created_at` and `updated_at`.",
			Where: "in a job with a `base`: in `where`, and without `batch` also in its key, group and steps"},
		{Name: "rows", Bit: Rows, Doc: "All the matching rows.", Where: "in the key, group and steps of a job with `batch = true`"},
		{Name: "step", Bit: Step, Doc: "The results of earlier steps, by label.", Where: "in a step"},
		{Name: "now", Bit: Now, Doc: "The time; in a key, a filter or a `where`, that of the tick or the event.", Where: anywhere},
		{Name: "today", Bit: Today, Doc: "The date of `now`, in the job's time zone.", Where: anywhere},
		{Name: "run", Bit: Run, Doc: "This run.", Where: "in a step; `scheduled_at` and `last_success_at` also in `where`, a key and a group",
			Members: []string{"id", "key", "attempt", "scheduled_at", "last_success_at"}},
		{Name: "secret", Bit: Secret, Doc: "`secret.NAME`, which the runner looks up as the step starts.",
			Where: "in `env`, `stdin`, `url`, `query`, `headers`, `body` and `form`"},
		{Name: "alert", Bit: Alert, Doc: "What went wrong.", Where: "in a notifier",
			Members: []string{"kind", "job", "run", "owner", "error", "count", "text"}},
		{Name: "result", Bit: Result, Doc: "The step's own result.", Where: "in `success`"},
	}
}

// PlanTimeNames returns the names whose members are known at plan time.
func PlanTimeNames() []string {
	return []string{"var", "local", "each", "base", "trigger", "agent", "notifier"}
}

// ReservedRoutines returns the labels that no routine may have, since they start
// the address of something else.
func ReservedRoutines() []string {
	return []string{"base", "topic", "agent", "notifier", "webhook", "project"}
}

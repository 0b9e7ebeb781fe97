// Package schema is the compiled form of a project: plain data, and all that
// the compiler and the runner share.
package schema

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"sort"
	"time"
)

// Format is the version of the manifest's JSON form.
const Format = 1

// AdHocProject holds the jobs that were added by command, not from a file.
const AdHocProject = "adhoc"

// Manifest is one project, compiled. It holds no source position and no path of
// the checkout, and its lists are sorted by name or address, so that equal
// meaning gives equal bytes.
type Manifest struct {
	Format    int              `json:"format"`
	Project   string           `json:"project"`
	Lint      map[string]Level `json:"lint,omitempty"`
	Routines  []Routine        `json:"routines,omitempty"`
	Jobs      []Job            `json:"jobs,omitempty"`
	Bases     []Base           `json:"bases,omitempty"`
	Topics    []Topic          `json:"topics,omitempty"`
	Agents    []Agent          `json:"agents,omitempty"`
	Notifiers []Notifier       `json:"notifiers,omitempty"`
	Webhooks  []Webhook        `json:"webhooks,omitempty"`
	Moves     []Move           `json:"moves,omitempty"`
	// HandEdits is empty in a compiled manifest: only commands add to it.
	HandEdits []HandEdit `json:"hand_edits,omitempty"`
}

// Bundle is a manifest with the contents of the files that it ships.
type Bundle struct {
	Manifest *Manifest `json:"manifest"`
	// Blobs holds each shipped file under its File.Hash.
	Blobs map[string][]byte `json:"blobs,omitempty"`
}

// Level is how much a lint finding weighs.
type Level string

// The levels of a lint rule.
const (
	LevelError   Level = "error"
	LevelWarning Level = "warning"
	LevelOff     Level = "off"
)

// Waivers maps a lint rule to the reason why it does not apply.
type Waivers map[string]string

// Routine is what a group of jobs shares. Its owner, on_error, enabled, mode
// and files are already folded into each Job.
type Routine struct {
	// Address is the label, followed by ["key"] under for_each.
	Address     string  `json:"address"`
	Description string  `json:"description,omitempty"`
	Reach       Reach   `json:"reach,omitzero"`
	Waive       Waivers `json:"waive,omitempty"`
}

// Reach lists what a routine may touch. A nil list sets no limit; an empty one
// allows nothing.
type Reach struct {
	Hosts    []string `json:"hosts,omitzero"`
	Programs []string `json:"programs,omitzero"`
	Secrets  []string `json:"secrets,omitzero"`
	Topics   []string `json:"topics,omitzero"`
	Sessions []string `json:"sessions,omitzero"`
	Bases    []string `json:"bases,omitzero"`
}

// Agent is a local program or, with no Argv, the Ravi daemon's agent of that name.
type Agent struct {
	Name    string   `json:"name"`
	Argv    []string `json:"argv,omitempty"`
	Env     Exprs    `json:"env,omitempty"`
	Timeout Duration `json:"timeout,omitempty"`
}

// IsLocal reports whether the agent is a program. A nil one is the daemon's.
func (a *Agent) IsLocal() bool { return a != nil && len(a.Argv) > 0 }

// Notifier is the steps that deliver an alert.
type Notifier struct {
	Name    string   `json:"name"`
	Steps   []Step   `json:"steps"`
	Shipped Shipment `json:"shipped,omitzero"`
}

// HandEdit marks a job that a command changed or removed since the last apply.
type HandEdit struct {
	Address string    `json:"address"`
	By      string    `json:"by"`
	At      time.Time `json:"at"`
}

// Job returns the job at an address, or nil.
func (m *Manifest) Job(address string) *Job {
	return find(m.Jobs, address, func(j *Job) string { return j.Address })
}

// Routine returns the routine at an address, or nil.
func (m *Manifest) Routine(address string) *Routine {
	return find(m.Routines, address, func(r *Routine) string { return r.Address })
}

// Base returns the base of that name, or nil.
func (m *Manifest) Base(name string) *Base {
	return find(m.Bases, name, func(b *Base) string { return b.Name })
}

// Agent returns the agent of that name, or nil.
func (m *Manifest) Agent(name string) *Agent {
	return find(m.Agents, name, func(a *Agent) string { return a.Name })
}

// Notifier returns the notifier of that name, or nil.
func (m *Manifest) Notifier(name string) *Notifier {
	return find(m.Notifiers, name, func(n *Notifier) string { return n.Name })
}

func find[T any](sorted []T, want string, name func(*T) string) *T {
	i, found := sort.Find(len(sorted), func(i int) int { return cmp.Compare(want, name(&sorted[i])) })
	if !found {
		return nil
	}
	return &sorted[i]
}

// Sort puts the lists in the order that lookups and Encode rely on.
func (m *Manifest) Sort() {
	slices.SortFunc(m.Routines, func(a, b Routine) int { return cmp.Compare(a.Address, b.Address) })
	slices.SortFunc(m.Jobs, func(a, b Job) int { return cmp.Compare(a.Address, b.Address) })
	slices.SortFunc(m.Bases, func(a, b Base) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortFunc(m.Topics, func(a, b Topic) int { return cmp.Compare(a.Pattern, b.Pattern) })
	slices.SortFunc(m.Agents, func(a, b Agent) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortFunc(m.Notifiers, func(a, b Notifier) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortFunc(m.Webhooks, func(a, b Webhook) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortFunc(m.Moves, func(a, b Move) int { return cmp.Compare(a.From, b.From) })
}

// Encode returns the manifest's stored form.
func (m *Manifest) Encode() ([]byte, error) {
	return Marshal(m)
}

// Decode reads what Encode wrote.
func Decode(encoded []byte) (*Manifest, error) {
	var m Manifest
	if err := json.Unmarshal(encoded, &m); err != nil {
		return nil, fmt.Errorf("reading a manifest: %w", err)
	}
	return &m, m.CheckFormat()
}

// CheckFormat refuses a manifest that another release wrote in another form.
func (m *Manifest) CheckFormat() error {
	if m.Format != Format {
		return fmt.Errorf("the manifest has format %d, and this ravi reads format %d", m.Format, Format)
	}
	return nil
}

// Digest names content: an encoded manifest or a shipped file.
func Digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// Marshal is json.Marshal without HTML escapes, which would change the bytes of
// raw JSON on its way through.
func Marshal(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}

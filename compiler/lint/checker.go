package lint

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"ravi/compiler/shell"
	"ravi/compiler/source"
	"ravi/schema"
	"ravi/schema/catalog"
)

// checker is one pass over a project: what the rules share, and what they found.
type checker struct {
	manifest *schema.Manifest
	blobs    map[string][]byte
	sources  *source.Map
	shell    shell.Reader
	scripts  map[schema.File]code
	// sweeps has the sweeps that cover each trigger.
	sweeps map[string][]*schema.Job
	// broken has the addresses that did not compile, by routine.
	broken   map[string][]string
	declared subjectIndex[schema.Topic]
	payloads map[string]*payload
	// topicSearches counts the searches for the topic that was meant.
	topicSearches int
	// approvals has the routines that wait for an answer to a message.
	approvals map[string]approvalRoutine
	// secrets has each literal secret seen, and shippedSecrets those of each blob.
	secrets        map[string]bool
	shippedSecrets map[string][]token

	rule     *Rule
	findings []source.Finding
	// reporters has the routine that first reported at a place.
	reporters map[occasion]string
	reported  map[source.Finding]bool
	// usedWaivers has the waivers that silenced something.
	usedWaivers map[occasion]bool
}

// occasion is a rule at one place. Instances of a for_each share their places.
type occasion struct {
	rule string
	at   hcl.Range
	// address stands in where there is no range.
	address string
}

func occasionOf(rule string, at place) occasion {
	if at.Filename == "" {
		return occasion{rule: rule, address: at.address}
	}
	return occasion{rule: rule, at: at.Range}
}

func newChecker(in Input) *checker {
	c := &checker{
		manifest: in.Manifest, blobs: in.Blobs, sources: cmp.Or(in.Sources, &source.Map{}),
		sweeps: map[string][]*schema.Job{}, broken: map[string][]string{}, payloads: map[string]*payload{},
		scripts: map[schema.File]code{}, secrets: map[string]bool{}, shippedSecrets: map[string][]token{},
		reporters: map[occasion]string{}, reported: map[source.Finding]bool{}, usedWaivers: map[occasion]bool{},
	}
	for i := range c.manifest.Jobs {
		for _, trigger := range c.manifest.Jobs[i].Covers {
			c.sweeps[trigger] = append(c.sweeps[trigger], &c.manifest.Jobs[i])
		}
	}
	for _, address := range in.Broken {
		routine := address[:max(0, strings.LastIndexByte(address, '.'))]
		c.broken[routine] = append(c.broken[routine], address)
	}
	for _, topic := range c.manifest.Topics {
		c.declared.add(topic.Pattern, topic)
	}
	for _, hook := range c.manifest.Webhooks {
		if _, isKnown := catalog.Lookup(hook.Topic, c.declared.overlapping(hook.Topic)); !isKnown {
			c.declared.add(hook.Topic, schema.Topic{Pattern: hook.Topic})
		}
	}
	return c
}

// report records a finding of the current rule. The job, which may be nil,
// gives the waivers that apply.
func (c *checker) report(j *schema.Job, at place, message, fix string) {
	c.reportAs(c.rule.Level, j, at, message, fix)
}

func (c *checker) reportAs(level schema.Level, j *schema.Job, at place, message, fix string) {
	level = cmp.Or(c.manifest.Lint[c.rule.ID], level)
	if level == schema.LevelOff || j != nil && c.waives(j) {
		return
	}
	// A job added by command is never refused: the Ravi daemon would take it.
	if c.manifest.Project == schema.AdHocProject && len(c.sources.Files) == 0 {
		level = schema.LevelWarning
	}
	routine := ""
	if j != nil {
		routine = j.Routine
	}
	c.record(routine, source.Finding{Rule: c.rule.ID, Level: level, Address: at.address, Message: message, Fix: fix, Range: at.Range})
}

// record keeps a finding, unless it repeats one, or another instance of its
// routine has reported there.
func (c *checker) record(routine string, finding source.Finding) {
	where := occasionOf(finding.Rule, place{finding.Address, finding.Range})
	if first, found := c.reporters[where]; found && first != routine || c.reported[finding] {
		return
	}
	c.reporters[where], c.reported[finding] = routine, true
	c.findings = append(c.findings, finding)
}

// waives reports whether the job or its routine waives the current rule, and
// notes that the waiver was needed.
func (c *checker) waives(j *schema.Job) bool {
	holder := j.Address
	if _, found := j.Waive[c.rule.ID]; !found {
		routine := c.manifest.Routine(j.Routine)
		if routine == nil {
			return false
		}
		if _, found := routine.Waive[c.rule.ID]; !found {
			return false
		}
		holder = routine.Address
	}
	c.usedWaivers[occasionOf(c.rule.ID, c.header(holder))] = true
	return true
}

// written reports whether the nearest of the job, its routine and the project
// to have the attribute gives it a value that is not plainly empty. Where the
// manifest lacks it all the same, the compiler has said why.
func (c *checker) written(j *schema.Job, attribute string) bool {
	for _, address := range []string{j.Address, j.Routine, source.ProjectAddress} {
		if at := c.sources.Attribute(address, attribute); at != c.sources.Header(address) {
			return !slices.Contains([]string{`""`, "[]", "null"}, c.sources.Text(at))
		}
	}
	return false
}

// sentences joins the parts that are not empty.
func sentences(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}

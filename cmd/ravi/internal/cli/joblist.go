package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"mvdan.cc/sh/v3/syntax"

	"ravi/runtime/api"
	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/schedule"
)

// jobGroup is ravi triggers or ravi cron, which share most of their commands.
type jobGroup struct {
	*app
	// name is the command, and noun one of its jobs.
	name, noun string
	kinds      []schema.JobKind
	columns    []column[jobView]
}

func (g jobGroup) isCron() bool { return g.kinds[0] == schema.Cron }

func (g jobGroup) jobName(name string) api.JobName { return api.JobName{Job: name, Kinds: g.kinds} }

func (g jobGroup) find(name string) (jobView, error) {
	job, err := call(g.app, api.ShowJob, api.ShowJobRequest{JobName: g.jobName(name)})
	if err != nil {
		return jobView{}, err
	}
	return viewOfJob(job), nil
}

type jobListOptions struct {
	listFlags
	tag, agent string
	allAgents  bool
}

// jobListing is a listing with the daemon's keys too.
type jobListing struct {
	listing
	Pagination pagination   `json:"pagination"`
	Filters    *listScope   `json:"filters,omitempty"`
	Triggers   []expr.Value `json:"triggers,omitzero"`
	Jobs       []expr.Value `json:"jobs,omitzero"`
}

type pagination struct {
	Limit       int     `json:"limit"`
	Offset      int     `json:"offset"`
	Returned    int     `json:"returned"`
	Total       int     `json:"total"`
	HasMore     bool    `json:"hasMore"`
	NextOffset  *int    `json:"nextOffset"`
	NextCommand *string `json:"nextCommand"`
}

type listScope struct {
	Scope string `json:"scope"`
	Agent string `json:"agentId,omitempty"`
}

func (g jobGroup) listCommand(short string) *cobra.Command {
	const daemonsPage = 50
	var o jobListOptions
	command := &cobra.Command{
		Use: "list", Short: short, Example: "  ravi " + g.name + " list --fields id,name,enabled", Args: takes(0, 0),
		RunE: func(*cobra.Command, []string) error { return g.list(o) },
	}
	o.add(command, daemonsPage)
	command.Flags().StringVar(&o.tag, "tag", "", "only the jobs of the project or routine of this `name`")
	if g.isCron() {
		command.Flags().StringVar(&o.agent, "agent", "", "only the jobs of the agent with this `id` (RAVI_AGENT_ID)")
		command.Flags().BoolVar(&o.allAgents, "all-agents", false, "the jobs of every agent, whatever RAVI_AGENT_ID says")
	}
	return command
}

func (g jobGroup) list(o jobListOptions) error {
	if g.isCron() && !o.allAgents {
		o.agent = cmp.Or(o.agent, g.env("RAVI_AGENT_ID"))
	}
	list, err := g.page(o)
	if err != nil {
		return err
	}
	if !g.json {
		return printList(g.app, o.listFlags, list, g.columns...)
	}
	page, err := listingOf(o.listFlags, list)
	if err != nil {
		return err
	}
	items, next := page.Items, o.Offset+len(page.Items)
	result := jobListing{listing: page}
	result.Pagination = pagination{Limit: o.Limit, Offset: o.Offset, Returned: len(items), Total: list.Total, HasMore: result.HasMore}
	if result.HasMore {
		result.Pagination.NextOffset, result.Pagination.NextCommand = &next, new(g.commandFrom(next))
	}
	switch {
	case !g.isCron():
		result.Triggers = items
	case o.agent != "":
		result.Jobs, result.Filters = items, &listScope{"agent", o.agent}
	default:
		result.Jobs, result.Filters = items, &listScope{Scope: "all"}
	}
	return g.print(result, nil)
}

func (g jobGroup) page(o jobListOptions) (page api.List[jobView], err error) {
	request, isNarrowed := api.JobsRequest{Kinds: g.kinds}, o.tag != "" || o.agent != ""
	if !isNarrowed {
		request.Page = o.Page
	}
	list, err := call(g.app, api.Jobs, request)
	page.Total = list.Total
	for _, job := range list.Items {
		v := viewOfJob(job)
		if slices.Contains([]string{"", v.Project, job.Spec.Routine}, o.tag) && slices.Contains([]string{"", v.EffectiveAgentID, v.OwnerAgentID}, o.agent) {
			page.Items = append(page.Items, v)
		}
	}
	if isNarrowed {
		from, to := o.Bounds(len(page.Items))
		page = api.List[jobView]{Items: page.Items[from:to], Total: len(page.Items)}
	}
	return page, err
}

// commandFrom returns the command being run, from another offset.
func (a *app) commandFrom(offset int) string {
	words := []string{a.command.CommandPath()}
	a.command.Flags().Visit(func(flag *pflag.Flag) {
		value := flag.Value.String()
		if list, isList := flag.Value.(pflag.SliceValue); isList {
			value = strings.Join(list.GetSlice(), ",")
		}
		if quoted, err := syntax.Quote(value, syntax.LangPOSIX); err == nil && flag.Name != "offset" {
			words = append(words, "--"+flag.Name+"="+quoted)
		}
	})
	return fmt.Sprintf("%s --offset %d", strings.Join(words, " "), offset)
}

type shownJob struct {
	keyedJob
	Next []time.Time `json:"next,omitzero"`
}

func (g jobGroup) showCommand() *cobra.Command {
	var count int
	var from string
	command := &cobra.Command{
		Use: "show JOB", Short: "Show one " + g.noun, Long: "Show one " + g.noun + "." + jobHelp,
		Example: "  ravi " + g.name + " show 'My " + g.noun + "'", Args: takes(1, 1),
		RunE: func(_ *cobra.Command, args []string) error { return g.show(args[0], count, from) },
	}
	if g.isCron() {
		command.Flags().IntVar(&count, "next", 5, "how many coming ticks to print")
		command.Flags().StringVar(&from, "from", "", "print the ticks after this `time`; with no offset it is in the job's zone")
	}
	return command
}

func (g jobGroup) show(name string, count int, from string) error {
	if count < 0 || count > api.MostTicks {
		return usage("--next takes 0 to %d", api.MostTicks)
	}
	v, err := g.find(name)
	if err != nil {
		return err
	}
	var next []time.Time
	if g.isCron() {
		if next, err = g.comingTicks(v, count, from); err != nil {
			return err
		}
	}
	return g.print(shownJob{keyJob(v), next}, func(w io.Writer) {
		v.write(w)
		if len(next) > 0 {
			fmt.Fprintln(w, "Next:")
		}
		for _, tick := range next {
			fmt.Fprintln(w, "  "+clock(tick))
		}
	})
}

func (g jobGroup) comingTicks(v jobView, count int, from string) ([]time.Time, error) {
	request := api.ShowJobRequest{JobName: g.jobName(v.ID), Next: count}
	zone, err := schedule.Zone(v.Spec.Timezone)
	if err == nil && from != "" {
		request.From, err = schedule.ParseAt(from, zone)
	}
	if err != nil {
		return nil, usage("--from: %v", err)
	}
	job, err := call(g.app, api.ShowJob, request)
	return append([]time.Time{}, job.Next...), err
}

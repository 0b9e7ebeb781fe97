package cli

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"ravi/compiler/daemonjob"
	"ravi/runtime/api"
	"ravi/schema"
	"ravi/schema/schedule"
)

func (a *app) cronCommand() *cobra.Command {
	g := jobGroup{app: a, name: "cron", noun: "cron", kinds: []schema.JobKind{schema.Cron, schema.Sweep}, columns: []column[jobView]{
		{"id", func(v jobView) string { return v.ID }},
		{"name", func(v jobView) string { return v.Name }},
		{"project", func(v jobView) string { return v.Project }},
		{"kind", func(v jobView) string { return string(v.Kind) }},
		{"state", func(v jobView) string { return string(v.State) }},
		{"schedule", func(v jobView) string { return strings.TrimPrefix(v.ScheduleDescription, "cron: ") }},
		{"next", func(v jobView) string { return clock(v.NextTick) }},
		{"last", func(v jobView) string { return string(v.LastOutcome) }},
	}}
	return a.group(&cobra.Command{
		Use:   "cron",
		Short: "List, add and change the jobs that the clock starts",
		Long:  "List, add and change the jobs that the clock starts: crons, and the sweeps that repeat a trigger's work.",
		Example: `  ravi cron list
  ravi cron show publishing.collect`,
	},
		g.listCommand("List crons and sweeps, newest first"), g.showCommand(), g.addCronCommand(), g.setCommand(), g.enableCommand(), g.disableCommand(),
		g.braked("run", "Start a cron or a sweep now", "this would run the job's steps now", g.runNow), g.removeCommand())
}

func (g jobGroup) runNow(v jobView) error {
	if _, err := call(g.app, api.RunNow, g.jobName(v.ID)); err != nil {
		return err
	}
	return g.report(v, true, jobWrite{Status: "triggered"})
}

type scheduleFlags struct{ cron, every, at, zone string }

func (g jobGroup) addCronCommand() *cobra.Command {
	var o addOptions
	var when scheduleFlags
	var isolated bool
	command := &cobra.Command{
		Use: "add NAME", Short: "Add an unmanaged cron: one that is in no file",
		Long: `Add a cron that is in no file. No apply touches it, and ravi import turns it into a file.
It needs one of --cron, --every and --at, and one of --shell and --message.`, Args: takes(1, 1),
		Example: "  ravi cron add 'My cron' --cron '30 8 * * 1-5' --tz America/Sao_Paulo --shell 'df -h'",
		RunE: func(_ *cobra.Command, args []string) (err error) {
			if err := o.finish(g.app, args[0]); err != nil {
				return err
			}
			if o.Message == "" && o.ShellCommand == "" {
				return usage("one of --message and --shell is needed")
			}
			if isolated {
				o.SessionTarget = daemonjob.IsolatedSession
			}
			if o.Schedule, err = g.readSchedule(when); err != nil {
				return err
			}
			return g.add(o.Description)
		},
	}
	o.declare(command)
	flags := command.Flags()
	flags.StringVar(&when.cron, "cron", "", "a cron `schedule`, such as '0 9 * * 1-5'")
	flags.StringVar(&when.every, "every", "", "an `interval`, such as 30m")
	flags.StringVar(&when.at, "at", "", "run once, at this `time` or after this long, and then remove the job")
	flags.StringVar(&when.zone, "tz", "", "the time `zone` (default this machine's)")
	flags.BoolVar(&isolated, "isolated", false, "prompt a session of the job's own")
	o.DeleteAfterRun = flags.Bool("delete-after", false, "remove the job after its first good run")
	return command
}

func (a *app) readSchedule(when scheduleFlags) (s *daemonjob.Schedule, err error) {
	if err := exclusive(a.command, "cron", "every", "at"); err != nil {
		return nil, err
	}
	if s = (&daemonjob.Schedule{Timezone: when.zone}); s.Timezone == "" {
		if s.Timezone, err = a.machineZone(); err != nil {
			return nil, err
		}
	}
	switch {
	case when.cron != "":
		s.Type, s.Cron = daemonjob.ByCron, when.cron
	case when.every != "":
		every, err := daemonjob.ParseInterval(when.every)
		if err != nil {
			return nil, usage("--every: %v", err)
		}
		s.Type, s.Every = daemonjob.ByInterval, every.Std().Milliseconds()
	case when.at != "":
		at, err := readInstant(when.at, s.Timezone, api.WallClock())
		if err != nil {
			return nil, usage("--at: %v", err)
		}
		s.Type, s.At = daemonjob.ByInstant, at.UnixMilli()
	default:
		return nil, usage("one of --cron, --every and --at is needed")
	}
	return s, nil
}

// readInstant reads a time to come, or a wait from now.
func readInstant(text, zoneName string, now time.Time) (time.Time, error) {
	if wait, err := daemonjob.ParseInterval(text); err == nil {
		return now.Add(wait.Std() + time.Second).Truncate(time.Second), nil
	}
	zone, err := schedule.Zone(zoneName)
	if err != nil {
		return time.Time{}, err
	}
	at, err := schedule.ParseAt(text, zone)
	if err == nil && !at.After(now) {
		err = errors.New(clock(at.In(zone)) + " is in the past")
	}
	return at, err
}

// machineZone returns the IANA name of this machine's zone, which the standard
// library only knows as "Local".
func (a *app) machineZone() (string, error) {
	name, isSet := a.lookupEnv("TZ")
	if name = strings.TrimPrefix(name, ":"); !isSet || name == "/etc/localtime" {
		var err error
		if name, err = os.Readlink("/etc/localtime"); errors.Is(err, fs.ErrNotExist) {
			name = ""
		} else if err != nil {
			name = "the copy in /etc/localtime"
		}
	}
	if _, after, isPath := strings.Cut(name, "zoneinfo/"); isPath {
		name = after
	}
	if name == "" || name == "Etc/UTC" {
		return "UTC", nil
	}
	if _, err := schedule.Zone(name); err != nil {
		return "", usage("this machine's time zone (%s) has no IANA name", name).Try("Name one with --tz or TZ, such as America/Sao_Paulo.")
	}
	return name, nil
}

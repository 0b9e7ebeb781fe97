package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"ravi/runtime/api"
	"ravi/runtime/store"
)

// series writes one scrape.
type series struct{ out chan<- prometheus.Metric }

// family adds a sample of one metric.
type family func(value float64, labels ...string)

func (s series) family(kind prometheus.ValueType, name, help string, labels ...string) family {
	description := prometheus.NewDesc(name, help, labels, nil)
	return func(value float64, labels ...string) {
		metric, err := prometheus.NewConstMetric(description, kind, value, labels...)
		if err != nil {
			metric = prometheus.NewInvalidMetric(description, err)
		}
		s.out <- metric
	}
}

func (s series) gauge(name, help string, labels ...string) family {
	return s.family(prometheus.GaugeValue, name, help, labels...)
}

func (s series) addRunner(report api.Report) {
	s.gauge("ravi_store_up", "Whether the runner's last transaction was committed.")(truth(report.Runner.StoreError == ""))
	s.gauge("ravi_alerts_undelivered", "Alerts that have yet to reach anyone.")(float64(report.UndeliveredAlerts))
	s.gauge("ravi_outbox_events", "Events that have yet to go out on NATS.")(float64(report.Outbox))
	revision := s.gauge("ravi_project_revision", "The revision that runs.", "project")
	for _, project := range report.Projects {
		revision(float64(project.Number), project.Project)
	}
	intake := s.gauge("ravi_intake_up", "Whether events are being taken on a topic.", "topic")
	for topic, isUp := range report.Listening {
		intake(truth(isUp), topic)
	}
	counts := map[api.ProblemKind]float64{}
	for _, problem := range report.Problems {
		counts[problem.Kind]++
	}
	problems := s.gauge("ravi_problems", "What ravi status says needs a person.", "kind")
	for _, kind := range []api.ProblemKind{api.StoreFailing, api.RunUnknown, api.RunStuck, api.JobFailing, api.JobLate, api.AlertStuck, api.IntakeDown, api.IntakeGap} {
		problems(counts[kind], string(kind))
	}
}

// addJobs labels a job as address, since Prometheus keeps the label job for itself.
func (s series) addJobs(jobs []api.JobSummary) {
	const project, address = "project", "address"
	var (
		active      = s.gauge("ravi_job_active", "Whether a job is live: not paused, disabled or in shadow mode.", project, address)
		queued      = s.gauge("ravi_job_queued_runs", "Runs that wait to start.", project, address)
		unsettled   = s.gauge("ravi_job_unsettled_runs", "Runs that need a person.", project, address)
		failing     = s.gauge("ravi_job_failing", "Whether a job's last run failed.", project, address)
		lastSuccess = s.gauge("ravi_job_last_success_timestamp_seconds", "When a run last ended well.", project, address)
		nextTick    = s.gauge("ravi_job_next_tick_timestamp_seconds", "When the next tick is due.", project, address)
		stored      = s.gauge("ravi_job_runs", "Stored runs by state. Pruning and retries lower it.", project, address, "state")
		work        = s.family(prometheus.CounterValue, "ravi_job_work_total", "Events, ticks and rows that came to a job, by what became of them.", project, address, "outcome")
	)
	for _, job := range jobs {
		active(truth(job.State == api.JobActive), job.Project, job.Address)
		queued(float64(job.Queued), job.Project, job.Address)
		unsettled(float64(job.Unsettled), job.Project, job.Address)
		failing(truth(job.LastOutcome == store.Failed), job.Project, job.Address)
		lastSuccess.at(job.LastSuccess, job.Project, job.Address)
		nextTick.at(job.NextTick, job.Project, job.Address)
		for state, count := range job.Runs {
			stored(float64(count), job.Project, job.Address, string(state))
		}
		for outcome, count := range outcomes(job.Counters) {
			// Most jobs never meet most outcomes, and each series costs its keeper memory.
			if count > 0 || outcome == "run" {
				work(float64(count), job.Project, job.Address, outcome)
			}
		}
	}
}

func outcomes(c store.Counters) map[string]int64 {
	return map[string]int64{
		"run": c.Runs, "filtered": c.Filtered, "no_row": c.NoRow, "duplicate": c.Duplicate, "invalid": c.Invalid, "paused": c.Paused,
		"dropped": c.Dropped, "merged": c.Merged, "missed": c.Missed, "cancelled": c.Cancelled, "ignored": c.Ignored,
	}
}

// at adds a time, unless there is none.
func (f family) at(t time.Time, labels ...string) {
	if !t.IsZero() {
		f(float64(t.UnixMilli())/1000, labels...)
	}
}

func truth(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// Package metrics shows a runner to Prometheus. Nearly all of it is read from
// the store when it is asked for, so work that nobody watches pays nothing.
package metrics

import (
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"ravi/runtime/api"
)

const scrapeTimeout = 10 * time.Second

// Metrics is what a runner measures as it goes.
type Metrics struct {
	turns    prometheus.Histogram
	webhooks *prometheus.CounterVec
}

// New returns metrics that have counted nothing.
func New() *Metrics {
	return &Metrics{
		turns: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: "ravi_turn_duration_seconds", Help: "How long the runner's write transactions take, with their commit.",
			Buckets: prometheus.ExponentialBuckets(0.0005, 4, 8),
		}),
		webhooks: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "ravi_webhook_requests_total", Help: "Requests to a webhook since the runner started.",
		}, []string{"project", "webhook", "outcome"}),
	}
}

// TimeTurn notes how long a turn took.
func (m *Metrics) TimeTurn(took time.Duration) { m.turns.Observe(took.Seconds()) }

// CountWebhook notes a request to a webhook.
func (m *Metrics) CountWebhook(project, name string, accepted bool) {
	outcome := "refused"
	if accepted {
		outcome = "accepted"
	}
	m.webhooks.WithLabelValues(project, name, outcome).Inc()
}

// Handler serves the metrics, to whoever reaches it.
func (m *Metrics) Handler(service *api.Service) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(m.turns, m.webhooks, fromStore{service},
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4})
}

// fromStore collects what status reports.
type fromStore struct{ service *api.Service }

// Describe names nothing, since the series come and go with the jobs.
func (fromStore) Describe(chan<- *prometheus.Desc) {}

func (f fromStore) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	report, err := api.Status.Call(ctx, api.Within(f.service, api.Caller{Role: api.RoleRead}), api.None{})
	if err != nil {
		// The scrape fails whole: series that vanished would read as all being well.
		out <- prometheus.NewInvalidMetric(prometheus.NewInvalidDesc(err), err)
		return
	}
	s := series{out}
	s.addRunner(report)
	s.addJobs(report.Jobs)
}

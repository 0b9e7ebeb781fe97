package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

// request is a page, or with a body a route of the API, and something that its answer must hold.
// It takes the placeholders of an invocation.
type request struct{ path, body, want string }

func (b *bench) requestRows() (rows []row) {
	const items = "/bases/bench/items"
	for _, c := range []struct {
		name string
		request
	}{
		{"page-overview", request{"/", "", "part0.job0"}},
		{"page-search", request{"/?q=save", "", saveJob}},
		{"page-routine", request{"/routines/bench/part0", "", "job0"}},
		{"page-job", request{"/jobs/" + saveJob, "", saveTopic}},
		{"page-runs", request{"/runs", "", "RUN"}},
		{"page-runs-failed", request{"/runs?state=failed&job=" + saveJob, "", "Runs"}},
		{"page-run", request{"/runs/RUN", "", saveJob}},
		{"page-bases", request{"/bases", "", "items"}},
		{"page-rows", request{items, "", "ROW"}},
		{"page-rows-sorted", request{items + "?sort=n", "", "ROW"}},
		{"page-rows-search", request{items + "?field=n&q=0", "", "ROW"}},
		{"page-row", request{items + "/rows/ROW", "", "ROW"}},
		{"page-revisions", request{"/revisions", "", "bench"}},
		{"metrics", request{"/metrics", "", saveJob}},
		{"api-status", request{"/v1/status", "{}", saveJob}},
		{"api-jobs", request{"/v1/jobs", `{"kinds":["trigger"],"limit":50}`, "part0.job0"}},
		{"api-job", request{"/v1/job", `{"job":"` + saveJob + `"}`, saveTopic}},
		{"api-runs", request{"/v1/runs", `{"limit":50}`, "RUN"}},
		{"api-run", request{"/v1/run", `{"id":"RUN"}`, saveJob}},
		{"api-rows", request{"/v1/rows", `{"base":"items","limit":50}`, "ROW"}},
		{"api-row", request{"/v1/row", `{"base":"items","id":"ROW"}`, "ROW"}},
	} {
		rows = append(rows, b.atBothSizes(c.name, b.requesting(c.request)))
	}
	return rows
}

// requesting measures one request to a runner's listener, to the end of its answer.
func (b *bench) requesting(q request) func(stock) trial {
	return b.onStore(func(ctx context.Context, r *runner, fill *strings.Replacer) (s sample, err error) {
		if r.token == "" {
			token, err := output(command(ctx, r.Dir, r.Path, "tokens", "add", "bench", "--role", "read"))
			if err != nil {
				return s, err
			}
			r.token = strings.TrimSpace(string(token))
		}
		method := http.MethodGet
		if q.body != "" {
			method = http.MethodPost
		}
		question, err := http.NewRequestWithContext(ctx, method, r.url+fill.Replace(q.path), strings.NewReader(fill.Replace(q.body)))
		if err != nil {
			return s, err
		}
		question.Header.Set("Authorization", "Bearer "+r.token)
		start := time.Now()
		answer, err := http.DefaultClient.Do(question)
		if err != nil {
			return s, err
		}
		defer answer.Body.Close()
		text, err := io.ReadAll(answer.Body)
		if s.took = time.Since(start); !bytes.Contains(text, []byte(fill.Replace(q.want))) {
			err = fmt.Errorf("%s does not show %q, but: %.600s", q.path, q.want, text)
		}
		return s, errors.Join(err, expect("the status", answer.StatusCode, http.StatusOK))
	})
}

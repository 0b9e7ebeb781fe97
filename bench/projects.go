package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// stateDir is where a project's store goes. It is hidden, so it is no part of the project.
const stateDir = ".state"

// files maps names to contents.
type files map[string]string

// write puts the files in a new directory.
func (b *bench) write(all files) (string, error) {
	dir, err := os.MkdirTemp(b.dir, "")
	if err != nil {
		return "", err
	}
	for name, content := range all {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			return "", err
		}
	}
	return dir, nil
}

// repeat fills a template in with each number from first to before end.
func repeat(template string, first, end int) string {
	var text strings.Builder
	for i := first; i < end; i++ {
		fmt.Fprintf(&text, template, i)
	}
	return text.String()
}

// spread shares n blocks out among some files.
func spread(n, fileCount int, extension string, content func(file, first, end int) string) files {
	all := files{}
	fileCount = min(fileCount, n)
	for i := range fileCount {
		all[fmt.Sprintf("part%d.%s", i, extension)] = content(i, i*n/fileCount, (i+1)*n/fileCount)
	}
	return all
}

const projectBlocks = `project "bench" {
  timezone = "UTC"
  owner    = "bench"
  on_error = notifier.log
}

notifier "log" {
  shell "say" {
    argv = ["echo", alert.text]
  }
}

base "items" {
  field "n" {
    type   = "text"
    unique = true
  }
  field "state" {
    type    = "text"
    default = "new"
  }

  view "all" {
    order_by = ["created_at:desc"]
  }
}
`

// typicalJob has as many lines as typicalResource, and says the same.
const typicalJob = `  trigger "job%[1]d" {
    description     = "Forwards the orders of shop %[1]d"
    topic           = "shop.order.placed"
    filter          = data.shop == "shop%[1]d" && data.total > 100
    idempotency_key = data.order

    http "forward" {
      url     = "https://orders.example.com/shops/%[1]d"
      headers = { Accept = "application/json" }
      body    = { order = data.order, total = data.total }
      timeout = "30s"
      retries = 3
    }
  }

`

// typicalProject is for reviewing: no event is ever sent to its jobs.
func typicalProject(jobs, fileCount int) files {
	all := spread(jobs, fileCount, "hcl", func(file, first, end int) string {
		return routine(fmt.Sprint("part", file), repeat(typicalJob, first, end))
	})
	all["project.hcl"] = projectBlocks
	return all
}

func routine(name, jobs string) string {
	return fmt.Sprintf(`routine %q {
  waive = { missing-sweep = "every event is counted", unknown-topic = "the benchmark sends it" }

%s}
`, name, jobs)
}

// project has the jobs in a routine called work.
func project(jobs ...string) files {
	return files{"project.hcl": projectBlocks, "work.hcl": routine("work", strings.Join(jobs, ""))}
}

// trigger returns a job's block, with more attributes and its steps in body.
func trigger(name, topic string, body ...string) string {
	return fmt.Sprintf("trigger \"%s\" {\ntopic = \"%s\"\n%s\n}\n", name, topic, strings.Join(body, "\n"))
}

const insertStep = `insert "save" {
  base        = base.items
  values      = { n = data.n }
  on_conflict = "ignore"
}`

const (
	// saveTopic is heard by saveJob, which makes a row for each new number.
	saveTopic = "bench.save"
	saveJob   = "work.save"
)

func saveTrigger(attributes ...string) string {
	return trigger("save", saveTopic, append(attributes, insertStep)...)
}

package lint_test

import (
	"fmt"
	"strings"
	"testing"

	"ravi/compiler/lint"
)

// tenant is five jobs. All tenants share one base, the hard case for self-trigger.
const tenant = `
topic "orders.tN" {
  field "ref" { type = "string" }
}
routine "tN" {
  cron "collect" {
    schedule = "*/15 9-17 * * *"
    shell "fetch" { command = "curl -fsS -o tN.json https://example.com/tN && jq -c '.items[]' tN.json" }
    insert "add" {
      base = base.tickets
      rows = step.fetch.json
    }
  }
  trigger "ask" {
    base  = base.tickets
    where = row.team == "tN" && row.state == "new"
    shell "send" { argv = ["ravi", "whatsapp", "group", "send", "tN", "Close ${row.ref}?", "--json"] }
    update "mark" { set = { state = "asked" } }
  }
  trigger "paid" {
    topic = "orders.tN"
    base  = base.tickets
    where = row.state == "asked" && row.ref == data.ref
    http "post" {
      url     = "https://example.com/tN/${row.ref}"
      headers = { Authorization = "Bearer ${secret.TOKEN}" }
      body    = { ref = row.ref }
    }
    update "mark" { set = { state = "paid" } }
  }
  sweep "drain" {
    covers = [trigger.ask]
    every  = "15m"
  }
  sweep "expire" {
    covers = [trigger.paid]
    every  = "1h"
    base   = base.tickets
    where  = row.state == "asked" && age(row.updated_at) > duration("24h")
    update "mark" { set = { state = "new" } }
  }
}
`

func BenchmarkRun(b *testing.B) {
	for _, jobs := range []int{10, 1000, 10000} {
		b.Run(fmt.Sprint(jobs, "-jobs"), func(b *testing.B) {
			var files []string
			for i := range jobs / 5 {
				files = append(files, fmt.Sprint(i, ".hcl"), strings.ReplaceAll(tenant, "tN", fmt.Sprint("t", i)))
			}
			in := compile(b, moreDeclarations, files...)
			b.ReportAllocs()
			for b.Loop() {
				if findings := lint.Run(in); len(findings) > 0 {
					b.Fatal(describe(findings[:1]))
				}
			}
		})
	}
}

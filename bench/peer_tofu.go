package main

import (
	"context"
	"fmt"
	"os"
	"strings"
)

const typicalResource = `resource "terraform_data" "job%[1]d" {
  input = {
    description     = "Forwards the orders of shop %[1]d"
    topic           = "shop.order.placed"
    filter          = "data.shop == shop%[1]d && data.total > 100"
    idempotency_key = "data.order"

    url     = "https://orders.example.com/shops/%[1]d"
    headers = { Accept = "application/json" }
    body    = { order = "data.order", total = "data.total" }
    timeout = "30s"
    retries = 3
  }
}

`

// tofu measures one command. terraform_data is built in, so nothing is downloaded.
func (b *bench) tofu(ctx context.Context, dir, want, args string) (sample, error) {
	program, err := b.peer(ctx, "tofu", "opentofu")
	if err != nil {
		return sample{}, err
	}
	return b.timed(ctx, dir, want, append([]string{program}, strings.Fields(args+" -no-color -input=false")...)...)
}

// applyResources applies n resources in a new directory.
func (b *bench) applyResources(ctx context.Context, n int, flags string) (dir string, s sample, err error) {
	dir, err = b.write(spread(n, reviewFiles, "tf", func(_, first, end int) string { return repeat(typicalResource, first, end) }))
	if err == nil {
		s, err = b.tofu(ctx, dir, fmt.Sprintf("Resources: %d added", n), "apply -auto-approve "+flags)
	}
	return dir, s, err
}

func (b *bench) tofuApply(n int) trial {
	settings := []string{"-concise -parallelism=2", "-concise -parallelism=10", "-concise -parallelism=100"}
	return tuned(settings, func(ctx context.Context, flags string) (sample, error) {
		dir, s, err := b.applyResources(ctx, n, flags)
		defer os.RemoveAll(dir)
		return s, err
	})
}

func (b *bench) tofuPlan(n int) trial {
	settings := []string{"-parallelism=10", "-refresh=false -parallelism=2", "-refresh=false -parallelism=10", "-refresh=false -parallelism=100"}
	var applied string
	return tuned(settings, func(ctx context.Context, flags string) (s sample, err error) {
		if applied == "" {
			if applied, _, err = b.applyResources(ctx, n, ""); err != nil {
				return s, err
			}
		}
		return b.tofu(ctx, applied, "No changes.", "plan "+flags)
	})
}

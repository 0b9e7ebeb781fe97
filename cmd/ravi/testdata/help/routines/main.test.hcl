test "posts are collected each day" {
  mock "publishing.collect.scrape" { stdout = "" }
  advance { by = "24h" }
  assert { condition = length(calls("publishing.collect.scrape")) == 1 }
}

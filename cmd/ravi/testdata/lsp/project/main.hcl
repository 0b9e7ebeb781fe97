project "café" {
  timezone = "America/Sao_Paulo"
  owner    = "ops"
  on_error = notifier.pager
}

variable "região" {
  description = "Onde ☕ é servido."
  default     = "sul"
}

locals {
  zone   = "Asia/Tokyo"
  orders = "shop.order.placed"
}

base "pedidos" {
  field "título" { type = "text" }
  field "status" {
    type    = "select"
    options = ["novo", "pronto"]
  }
}

topic "shop.order.placed" {
  id = "id"

  field "id" { type = "string" }
  field "customer.name" { type = "string" }
  field "total" { type = "number" }
}

agent "barista" { argv = ["cat"] }

notifier "pager" {
  http "page" { url = "https://example.com/page" }
}

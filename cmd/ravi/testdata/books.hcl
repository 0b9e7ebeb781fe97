project "library" {}

base "books" {
  field "isbn" {
    type     = "text"
    unique   = true
    required = true
  }
  field "title" { type = "text" }
  field "price" { type = "number" }
  field "lent" { type = "checkbox" }
  field "shelf" {
    type    = "select"
    options = ["new", "ficção", "-1"]
    default = "new"
  }
  field "tags" { type = "list" }
  field "due" { type = "date" }
  field "seen" { type = "time" }
  field "extra" { type = "json" }
  field "buy" {
    type      = "approval"
    approvers = ["tester"]
  }
  view "out" {
    where    = row.lent
    order_by = ["due"]
  }
}

test "um pedido ☕ é servido" {
  mock "balcão.servir.moer" { stdout = "ok" }
  row "primeiro" {
    base   = base.pedidos
    values = { título = "é", status = "novo" }
  }
  assert { condition = "🎉" != "" && row.primeiro.status == "pronto" }
}

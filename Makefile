# Measures ravi beside its peers. ROWS=<regexp> picks rows; QUICK=1 shrinks them.
.PHONY: bench
bench:
	cd bench && go run . -rows '$(value ROWS)' $(if $(QUICK),-quick)

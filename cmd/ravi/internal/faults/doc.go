// Package faults holds the tests that prove the runner's promises through the
// real binary: under crashes, outages, bad neighbours and at its limits.
//
// RAVI_SOAK=1 runs them at full size, and RAVI_SEED repeats a run's choices.
package faults

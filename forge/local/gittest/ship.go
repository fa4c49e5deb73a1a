//go:build ship

package gittest

// Shipping is set by the tag ship, which adds the long tests to the quick ones.
const Shipping = true

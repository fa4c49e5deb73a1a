// Package messyday tests Docket's four promises on seeded days in which an agent, a
// user and teammates all act at random. The tests have the tag ship.
package messyday

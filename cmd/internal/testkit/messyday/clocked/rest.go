package main

import (
	"runtime"
	"slices"
	"strings"
	"time"
)

// Signs in a goroutine's stack.
var (
	running = []string{" [running", " [runnable", " [sleep", " [preempted"}
	// waiting is for another goroutine or a timer.
	waiting = []string{" [select", " [chan ", " [sync.", " [semacquire"}
	// listening is for the agent, a shim or a browser to call.
	listening = []string{"(*lines).Recv", ").Accept"}
	// calling is waiting for something outside the process to answer.
	calling = []string{"\nnet/http.(*Client)", "\nos/exec.", "\ndatabase/sql.", "\ndocket/eventstore/lock.", "\ndocket/forge/", "(*Server).Callback"}
)

var stacks = make([]byte, 1<<20)

// awaitRest returns when all other goroutines wait for the clock or for a call, as
// synctest.Wait would if it worked across processes and sockets.
func awaitRest() {
	for pause := 2 * time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		others := strings.Split(string(stacks[:runtime.Stack(stacks, true)]), "\n\n")[1:]
		if !slices.ContainsFunc(others, busy) {
			return
		}
		time.Sleep(pause)
	}
}

func busy(stack string) bool {
	has := func(signs ...string) bool {
		return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(stack, sign) })
	}
	return has(running...) || has("\ndocket/") && !has(listening...) && (!has(waiting...) || has(calling...))
}

// Package home renders the first page after signing in: what needs someone's attention, and what happened lately.
package home

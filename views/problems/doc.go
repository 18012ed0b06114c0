// Package problems renders what the rules find in the published catalog.
package problems

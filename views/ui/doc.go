// Package ui is what all pages share: the layout, the components, the fields of forms, and the way in which items
// and stored values are shown.
//
// What a page knows about its request, such as the language and who is looking, travels in the context as a
// [Frame].
//
// Some parts of a page are "live": they are marked data-live, and a script replaces them when the page is fetched
// again. A part that holds controls has a fingerprint in that attribute, and is replaced only when the fingerprint
// changes, so that typing is not lost.
package ui

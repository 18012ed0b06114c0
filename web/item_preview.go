package web

import (
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/reads"
)

func (b browsed) preview(r *request, registration *models.Item) *reads.Preview {
	feature := b.Parent(registration)
	return r.preview(registration, feature, b.Parent(feature))
}

// preview works out the read of the sample key that the request holds, or of a made-up one.
func (r *request) preview(registration, feature, source *models.Item) *reads.Preview {
	rule := registration.KeyRule()
	input := models.SampleKey()
	for _, name := range rule.Names() {
		if typed, given := r.Request().Form[reads.SampleField(rule, name)]; given {
			rule.Set(&input, name, typed[0])
		}
	}
	read := models.PreviewRead(r.frame.Site, registration, feature, source, input)
	return &reads.Preview{Rule: rule, Input: input, Read: read}
}

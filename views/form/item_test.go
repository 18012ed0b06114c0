package form_test

import (
	"net/url"
	"testing"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/form"
)

func featureTable() *models.Table {
	return &models.Table{Kind: models.Feature, Columns: []models.Column{
		{Name: models.ColFeatureID, Type: models.ColumnInteger},
		{Name: models.ColSourceID, Type: models.ColumnInteger},
		{Name: models.ColFeatureConfig, Type: models.ColumnText, Nullable: true},
		{Name: "remark", Type: models.ColumnText, Nullable: true},
		{Name: "note", Type: models.ColumnText, Nullable: true},
		{Name: "weight", Type: models.ColumnInteger, Nullable: true},
	}}
}

func TestAnOperationNamesOnlyWhatWasTouched(t *testing.T) {
	const stored models.JSON = `{"feature_id":7,"source_id":3,"remark":null,"note":"a\r\nb\u0000","weight":5,
		"tags":["x","y"],"revision":4,
		"feature_config":{"field":2,"bid":127525757991925097,"compressId":"1"}}`
	for _, test := range []struct{ name, posted, want string }{
		{"nothing", "remark=&null:remark=false&null:remark=true&note=a%0D%0Ab%EF%BF%BD" +
			"&tags=x,+y&feature_config.field=2&deprecated=false", `{}`},
		{"a setting keeps its type and its neighbours", "feature_config.field=9&feature_config.compressId=２",
			`{"feature_config":{"field":9,"bid":127525757991925097,"compressId":"2"}}`},
		{"an emptied setting goes", "feature_config.compressId=",
			`{"feature_config":{"field":2,"bid":127525757991925097}}`},
		{"text overrides the NULL box", "remark=+hi+&null:remark=true", `{"remark":" hi "}`},
		{"NULL becomes empty", "remark=&null:remark=false", `{"remark":""}`},
		{"text becomes NULL", "null:note=true", `{"note":null}`},
		{"an emptied number is NULL", "weight=", `{"weight":null}`},
		{"broken JSON travels as text", "mode=raw&feature_config={oops", `{"feature_config":"{oops"}`},
		{"tags split at either comma", "tags=点击，+7d,", `{"tags":["点击","7d"]}`},
	} {
		t.Run(test.name, func(t *testing.T) {
			posted, err := url.ParseQuery(test.posted)
			if err != nil {
				t.Fatal(err)
			}
			f := form.Edit(featureTable(), models.ItemOf(models.Feature, stored.Object()))
			f.Read(posted)
			f.UseSource(models.SourceTypeOf(models.SourceWTable))
			if op := f.Op(); string(op.Value.JSON()) != test.want || *op.Base != 4 {
				t.Errorf("got %s on revision %d, want %s on 4", op.Value.JSON(), *op.Base, test.want)
			}
		})
	}
}

func TestSettingsOfAStoreThatIsNoLongerChosenAreDropped(t *testing.T) {
	f := form.New(featureTable(), "")
	f.Read(url.Values{
		"feature_config":       {`{"field":"a","limit":5,"ttl":60}`},
		"feature_config.field": {"b"},
		"feature_config.limit": {"5"},
	})
	f.UseSource(models.SourceTypeOf(models.SourceRedis))
	if got, want := f.Op().Value.Get(models.ColFeatureConfig), models.JSON(`{"field":"b","ttl":60}`); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

registry

organised

model

stores

router

featreg user add chen --role admin
ADMIN_TOKEN=$(featreg token add chen)

# Nothing has read the feature lately, so no replay can stop a release that names a client file which does not exist.
featreg edit datasource user-profile --set 'source_config={"clientId": "user-profiles"}' --title "Tidy the client ids"
publish_newest

traffic

while featreg health; do sleep 1; done

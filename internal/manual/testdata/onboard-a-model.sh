registry

organised

stores

router

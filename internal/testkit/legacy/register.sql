-- The calling app's table. Load it beside featuredb.sql, or into a schema of its own. Synthetic and model-written.
SET NAMES utf8mb4;

CREATE TABLE `t_feature_register` (
  `register_id` bigint(20) NOT NULL,
  `feature_id` int(11) DEFAULT NULL,
  `register_type` tinyint(4) NOT NULL DEFAULT '1',
  `key_type` tinyint(4) NOT NULL,
  `key_prefix` varchar(32) DEFAULT NULL,
  `key_suffix` varchar(32) DEFAULT NULL,
  `map_func` varchar(128) DEFAULT NULL,
  `register_config` varchar(512) DEFAULT NULL,
  `scene` varchar(32) NOT NULL DEFAULT 'feed',
  PRIMARY KEY (`register_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;

INSERT INTO `t_feature_register` VALUES
(500001,100001,0,1,'u_','','double','{}','feed'),
(500002,100002,0,1,'u_',NULL,'double',NULL,'feed'),
(500003,100003,0,1,'u_','','string_list','','detail'),
(500004,100004,0,1,'u_ ','','double','{}','feed'),
(500005,100001,0,2,'D_','_v2','double','{}','push'),
(500010,200001,0,9,'item_','','double','{}','feed'),
(500011,200002,0,9,'item_','','double','{"dyprefix":"entitytype1_"}','feed'),
(500012,200003,0,9,'item_','','string','{"default":"未知"}','feed'),
(500013,200004,0,9,'emb_','vector','float_vector','{}','recall'),
(500020,300001,0,3,NULL,NULL,'float_vector',NULL,'recall'),
(500021,300002,0,1,'','','string_list','{}','search'),
(500030,500001,0,2,'wimei','','string','{}','feed'),
(500031,500002,0,2,'','','string','{}','feed'),
(500040,700001,0,1,'drv:','','string_list','{}','dispatch'),
(500050,999999,0,1,'u_','','double','{}','feed'),
(500051,800001,0,1,'','','double','{}','feed'),
(600100,NULL,1,2,NULL,NULL,'CrossCityFeatureFromWListLoad','{"type":"map_list"}','feed'),
(600101,0,1,2,NULL,NULL,'CrossCityFeatureFromWListLoad','{"type":"double"}','feed');

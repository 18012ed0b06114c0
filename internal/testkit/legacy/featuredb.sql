-- The router's two tables as years of hand edits leave them. Synthetic and model-written.
SET NAMES utf8mb4;

CREATE TABLE `t_feature_datasource` (
  `id` int(11) NOT NULL AUTO_INCREMENT,
  `source_id` int(11) NOT NULL,
  `source_type` tinyint(4) NOT NULL COMMENT '1 WList 2 WTable 3 Redis 4 画像',
  `source_config` varchar(1024) DEFAULT NULL,
  `remark` varchar(255) DEFAULT NULL,
  `create_time` timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
  `update_time` timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP,
  PRIMARY KEY (`id`),
  UNIQUE KEY `uk_source_id` (`source_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8;

INSERT INTO `t_feature_datasource` VALUES
(1,1,3,'{"clientId":"user-profile"}','用户画像 Redis','2021-03-02 10:11:00','2021-03-02 10:11:00'),
(2,2,3,'{ "clientId" : "item-stat",  "timeout" : 50 }','帖子统计','2021-03-02 10:15:00','2023-08-14 19:02:41'),
(3,3,2,'{"clientId":"127525757991925097","bid":127525757991925097,"tableId":1}','用户向量','2021-06-21 16:40:12','2021-06-21 16:40:12'),
(4,4,2,'{"clientId":"900231","tableId":4}',NULL,'2021-09-09 09:30:00','2021-09-09 09:30:00'),
(5,5,1,'{"clientId":"1378287663","tableId":1}','跨城兴趣分','2024-11-05 14:00:00','2024-11-05 14:00:00'),
(6,6,1,'{"clientId":"1378287663","tableId":2}','跨城强度','2024-11-05 14:01:00','2024-11-05 14:01:00'),
(7,7,4,'{"personasType":1}','FaceTagADSvc','2021-03-02 10:20:00','2021-03-02 10:20:00'),
(8,8,4,'{"personasType":101}','OneService','2022-05-17 11:00:00','2022-05-17 11:00:00'),
(10,9,3,'{"clientId":"driver-trip","password":"example-only-7Hq2"}','司机行程，临时加的密码','2023-01-30 23:48:09','2023-01-30 23:48:09'),
(11,10,17,'{"clientId":"hb01","table":"feat:user"}','试验，没下线','2022-12-01 15:00:00','2022-12-01 15:00:00'),
(12,11,3,'{''clientId'':''old-cache''}','勿删','2021-04-01 12:00:00','2021-04-01 12:00:00');

CREATE TABLE `t_feature_config` (
  `id` int(11) NOT NULL AUTO_INCREMENT,
  `feature_id` int(11) NOT NULL,
  `source_id` int(11) NOT NULL,
  `feature_config` text,
  `feature_desc` varchar(200) NOT NULL DEFAULT '',
  `update_time` timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP,
  PRIMARY KEY (`id`),
  UNIQUE KEY `uk_feature_id` (`feature_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8;

INSERT INTO `t_feature_config` VALUES
(1,100001,1,'{"field":"clk_7d"}','用户近7天点击数','2021-03-02 10:30:00'),
(2,100002,1,'{"field":"clk_30d"}','用户近30天点击数','2021-03-02 10:30:00'),
(3,100003,1,'{"field":"cate_pref","owner":"rec","ttl":86400}','类目偏好','2022-02-11 17:21:33'),
(4,100004,1,'{"field":"clk_7d"}','7天点击（新）','2023-07-07 10:00:00'),
(5,100005,1,'{"Field":"city"}','常驻城市','2023-07-07 10:05:00'),
(6,200001,2,'{"field":"ctr_1d"}','帖子1天点击率','2021-03-03 09:00:00'),
(7,200002,2,'{"field":"ctr_7d"}','帖子7天点击率','2021-03-03 09:00:00'),
(8,200003,2,'{\r\n  "field": "price_band"\r\n}','价格带','2022-10-19 20:14:02'),
(9,200004,2,'{"field":"emb"}','分桶向量','2022-10-19 20:20:00'),
(10,300001,3,'{"field":"1","compressId":2}','用户向量 64 维','2021-06-21 16:45:00'),
(11,300002,4,'{"field":2,"compressId":"1"}','搜索词序列','2021-09-09 09:35:00'),
(12,300003,4,'{"field":"3"}','','2021-09-09 09:36:00'),
(13,400001,5,'{"field":"cityId","filter":"score>0","isAsc":false,"limit":20,"fieldType":"int"}','兴趣城市列表','2024-11-05 14:10:00'),
(14,400002,6,'{"field":"strength","filter":"","isAsc":true,"limit":1,"fieldType":"double"}','跨城强度','2024-11-05 14:11:00'),
(15,500001,7,'{"field":"age"}','年龄段','2021-03-02 10:40:00'),
(16,500002,8,'{"field":"consume_level"}','消费水平','2022-05-17 11:05:00'),
(17,700001,9,'{"field":"valid_trips_7d"}','司机近7天有效行程','2023-01-30 23:50:00'),
(18,800001,42,'{"field":"score"}','数据源已下线','2021-12-12 12:12:12'),
(19,800002,10,'{"family":"f","qualifier":"q1"}','试验','2022-12-01 15:05:00'),
(20,800003,1,NULL,'占位','2024-01-08 08:00:00');

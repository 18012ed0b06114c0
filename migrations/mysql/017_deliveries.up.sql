-- The outbox and the delivery log. Rows are added under the state's lock, so ids follow commit order.
CREATE TABLE IF NOT EXISTS featreg_deliveries (
  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  endpoint_id BIGINT NOT NULL,
  message_id VARCHAR(32) NOT NULL,
  notification MEDIUMTEXT NOT NULL,
  recipient VARCHAR(255) NOT NULL,
  lane INT NOT NULL,
  status VARCHAR(16) NOT NULL,
  attempts INT NOT NULL,
  error TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  attempted_at BIGINT NOT NULL,
  retry_at BIGINT NOT NULL,
  KEY by_queue (endpoint_id, status, lane, id),
  KEY by_endpoint (endpoint_id, id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

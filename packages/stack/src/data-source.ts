/** Must match grafana/provisioning/datasources/thinkspan.yaml. */
export const DATA_SOURCE = { type: 'prometheus', uid: 'thinkspan-prometheus' };

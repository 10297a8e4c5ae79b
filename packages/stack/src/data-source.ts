/** As grafana/provisioning/datasources/thinkspan.yaml declares it. */
export const DATA_SOURCE = { type: 'prometheus', uid: 'thinkspan-prometheus' };

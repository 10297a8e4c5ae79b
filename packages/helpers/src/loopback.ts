/** Matches the names and addresses of this machine's loopback interface. */
export const LOOPBACK = /^((.+\.)?localhost\.?|(::ffff:)?127\.[\d.]+|\[?::1\]?)$/;

// A page that is partly prerendered can have no nonce, so the two are tried apart.
export default {
  cacheComponents: process.env.NODE_ENV === "development",
  devIndicators: false,
  agentRules: false,
};

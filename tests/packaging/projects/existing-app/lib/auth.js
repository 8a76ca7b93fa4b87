// Stands in for signing in.
export const userIdOf = ({ headers }) => /user=(\w+)/.exec(headers.get("cookie"))?.[1];

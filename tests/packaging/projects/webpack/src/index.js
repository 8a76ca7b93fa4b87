import { clientCapabilities, createHost } from "casement";
import "casement/element";
import { connect } from "../connect.js";

const client = await connect(clientCapabilities);
const host = await createHost({ hostInfo: { name: "consumer", version: "1.0.0" }, client });
const { result } = await host.callFromModel({ name: "get-time", arguments: {} });
Object.assign(document.querySelector("casement-widget"), { host, result });

// Prints what OpenAI's JavaScript client, with its defaults, gets for some texts: node openai_client.js URL MODEL TEXT...
import OpenAI from "openai";

const [baseURL, model, ...input] = process.argv.slice(2);
const { data } = await new OpenAI({ baseURL, apiKey: "unused" }).embeddings.create({ model, input });
console.log(JSON.stringify(data.map(({ embedding }) => [...embedding])));

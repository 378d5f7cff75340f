package llm

// PlanUsageURL is where a person sees and limits what programs use of their ChatGPT plan.
const PlanUsageURL = "https://chatgpt.com/settings/usage"

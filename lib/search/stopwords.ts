// One string, which is searched: building a set of it would cost the hook more than it saves.
const STOPWORDS = `
  about above actually after afternoon again agree agreed ahead all almost already alright also
  always am amazing an and another any anything anyway appreciate appreciated are aren around as
  at awesome back be because been before being both brilliant but by bye came can cannot carry
  cheers come comes coming continue cool correct could couldn day did didn do does doesn doing don
  done each either else enough even evening ever every everything exactly excellent fair fine for
  from gave get gets getting give given giving go goes going gone good goodbye got gotcha great
  had haha has hasn have haven having he hello help her here hey hi him his hmm how idea if in
  indeed into is isn it its just keep keeping keeps kept kind knew know knows later let lets lgtm
  like ll lol look looked looking looks lot lovely made make makes making many may maybe me might
  mind moment more morning most much must my need needed needs never next nice night no nope nor
  not nothing now of off oh ok okay on once one only onto or other our out over perfect please pls
  pretty proceed quite rather re ready really right same sec see seeing seemed seems seen sense
  she should shouldn so some something soon sorry sounds still stuff such sure take taken takes
  taking tell telling than thank thanks that the their them then there these they thing things
  think thinking thinks this those though thought thx to today told tomorrow too took tried tries
  try trying understood up us use used uses using ve very wait want wanted wants was wasn way we
  well went were what when where whether which while who whole why will with won wonderful worries
  would wouldn wow yeah yep yes yet you your yours yup
  ага без благодарю более большое будем будет будь бы был была были было быть вам вас ваш ведь
  верно весь вечер видимо во вообще вот все всегда всего всем всех всю вся вы выглядит где да
  давай давайте даже далее дальше действуй дела делай день для до добрая доброе доброй добрый
  договорились его ее если есть еще же за завтра зачем звучит здесь здорово здравствуй
  здравствуйте идет из или им именно их как какая какие какой класс ко когда конечно который
  которые круто кстати кто куда ладно ли либо лучше меня минутку минуту мне много мной может
  можешь можно мой молодец моя мы на над надо нам нас наш наша наше наши не него нее нет ни нибудь
  них ничего но норм нормально ну нужен нужна нужно об огромное ок окей он она они оно опять от
  отлично отличная очень пасиб по погнали погоди под подожди поехали пожалуйста пока помоги понял
  поняла понятно посмотри потом потому почему правильно прекрасно при привет принято про продолжай
  продолжаем продолжайте просто пусть раз сам свой сделай себе себя сегодня сейчас секундочку
  секунду со согласен согласна спасибо спс супер так также такой там те тебе тебя тем теперь то
  тогда того тоже только том тот точно тут ты угу уж уже утро хорошо хочу чего чем через что чтобы
  эта эти этих это этого этой этом этот эту ясно
  `.replaceAll("\n", " ");

/** Whether a word says nothing of a prompt's subject: grammar, and the small talk between tasks. */
export function isStopword(word: string): boolean {
  return STOPWORDS.includes(` ${word} `);
}
